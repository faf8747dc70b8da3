# Running an item. It gets a new module each time, as in a run, so that no old variable can hide a mistake.

"`requests` define the item's setup modules, and end with the item."
function run_item(session::Session, requests::Vector{Any})
    define_setups(session, requests) || return false
    item = requests[end]::Protocol.RunItem
    return show_failures(session.worker, item.name, attempt_item(session, item); even_if_passed=true)
end

"`run_item` without the item's own body."
function load_item(session::Session, requests::Vector{Any})
    define_setups(session, requests) || return false
    item = requests[end]::Protocol.RunItem
    fields = [name === :body ? Protocol.Code(item.body.file, item.body.line, "") : getfield(item, name) for name in fieldnames(Protocol.RunItem)]
    return show_failures(session.worker, "The imports and snippets of " * item.name, attempt_item(session, Protocol.RunItem(fields...)))
end

function attempt_item(session::Session, item::Protocol.RunItem)
    mod, evaluated = JLCIWorker.new_module(Main, gensym()), Any[]
    outcome = Base.invokelatest(JLCIWorker.attempt_item, session.worker, item, mod, evaluated)
    Base.invokelatest(copy_to_main, session, item, mod, evaluated)
    return outcome
end

is_current(defined::DefinedSetup, request::Protocol.DefineSetup) =
    defined.request.body.text == request.body.text && defined.request.seed == request.seed &&
    all(mtime(file) == modified for (file, modified) in defined.included)

"Evaluate the setup modules that are new or edited, and those after them, which may use them."
function define_setups(session::Session, requests::Vector{Any})
    setups = requests[1:end-1]
    first_outdated = findfirst(setup -> !haskey(session.setups, setup.name) || !is_current(session.setups[setup.name], setup), setups)
    first_outdated === nothing && return true
    outdated = setups[first_outdated:end]
    if any(setup -> haskey(session.setups, setup.name), outdated)
        # Another item's setup module may hold the old one too.
        current = [setup.name for setup in setups[1:first_outdated-1]]
        filter!(defined -> first(defined) in current, session.setups)
    end
    return all(setup -> define_setup(session, setup), outdated)
end

function define_setup(session::Session, setup::Protocol.DefineSetup)
    included = Dict{String,Float64}()
    note(::Module, file::AbstractString) = (included[file] = mtime(file))
    push!(Base.include_callbacks, note)
    outcome = Base.invokelatest(JLCIWorker.define_setup, session.worker, setup)
    filter!(callback -> callback !== note, Base.include_callbacks)
    outcome.status == "passed" && (session.setups[setup.name] = DefinedSetup(setup, included))
    return show_failures(session.worker, "The setup module " * setup.name, outcome)
end

"What `mod` has defined, and what it has from its setup modules."
function variables_of(session::Session, item::Protocol.RunItem, mod::Module)
    found = names(mod; all=true)
    for setup in item.setups
        setup.is_snippet || append!(found, names(getfield(session.worker.setup_parent, Symbol(setup.name))))
    end
    filter!(name -> !startswith(String(name), "#") && !(name in (:eval, :include)) && isdefined(mod, name), found)
    return Dict{Symbol,Any}(name => getfield(mod, name) for name in found)
end

"Set a variable of `Main`. Return false if the name is a constant's there, or on most Julias an import's that has been used."
function assign_in_main(name::Symbol, @nospecialize(value::Any))
    isconst(Main, name) && Base.binding_module(Main, name) === Main && return getfield(Main, name) === value
    try
        Core.eval(Main, Expr(:(=), name, QuoteNode(value)))
        return true
    catch
        return false
    end
end

"Let the prompt see what the item saw at its end."
function copy_to_main(session::Session, item::Protocol.RunItem, mod::Module, evaluated::Vector{Any})
    imports = filter(is_package_import, evaluated)
    item.default_imports && pushfirst!(imports, default_imports(session))
    for statement in imports
        try
            Core.eval(Main, statement)
        catch
            # The item has failed for the same reason, and shows it.
        end
    end
    variables = Base.invokelatest(variables_of, session, item, mod)
    variables[:ITEM] = mod
    for (name, value) in session.copied
        (haskey(variables, name) || getfield(Main, name) !== value) && continue
        # A variable cannot be removed, and must not go on hiding a function such as `count`.
        assign_in_main(name, Base.isexported(Base, name) ? getfield(Base, name) : nothing)
    end
    session.copied = Dict{Symbol,Any}(name => value for (name, value) in variables if assign_in_main(name, value))
    for name in sort!(collect(setdiff(keys(variables), keys(session.copied))))
        println("Main already has a `$name`, so the item's is ITEM.$name")
    end
    return nothing
end
