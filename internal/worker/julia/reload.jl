# Applying edits of developed packages to a worker that has loaded them, with the user's Revise.

const REVISE = Base.PkgId(Base.UUID("295af30f-e4ad-537b-8983-00126c2a3abe"), "Revise")
# Revise has no public way to take on a package that is already loaded, nor to be told of an edit instead of waiting for it.
const REVISE_NAMES = (:revise, :watch_package, :revision_queue, :srcfiles, :basedir)
"Macros that leave a method's definition one, when they stand before it."
const METHOD_MACROS = map(Symbol, ("@doc", "@inline", "@noinline", "@propagate_inbounds", "@assume_effects", "@constprop", "@inbounds"))
const TEST_MACROS = map(Symbol, ("@testitem", "@testmodule", "@testsnippet", "@testsetup"))

"Why Revise cannot be used, `\"\"` once it has been loaded, or `nothing` before the first try."
const REVISE_PROBLEM = Ref{Union{String,Nothing}}(nothing)

"The files that Revise has read. It takes its first text of a file from the package's precompile cache, and would see no edit if that is newer."
const REVISED_FILES = Set{String}()

"A warning says why the edits were not applied. The status is then skipped, unless later edits may still be."
function reload(worker::Worker, request::Protocol.Reload)
    problem, is_final = try
        # Each of the two is compiled only when it is needed.
        Base.invokelatest(request.is_rehearsal ? rehearse : apply_edits, request)
    catch err
        "Revise failed: " * first(split(printed_text(showerror, err), '\n')), true
    end
    isempty(problem) || queue_warning(worker.channel, problem)
    return run_attempt(is_final ? give_up : go_on, worker, "reload", false)
end

give_up(::Attempt) = :skip
go_on(::Attempt) = nothing

"Revise compiles for each method of a file the first time that it revises that, which can take seconds."
function rehearse(request::Protocol.Reload)
    problem = revise_problem(request)
    isempty(problem) && Base.invokelatest(revise_unchanged, request)
    return problem, false
end

function revise_unchanged(request::Protocol.Reload)
    unchanged = String[edit.file for edit in request.edits if isfile(edit.file) && read(edit.file, String) == edit.after]
    apply_edits(request)
    is_plain_method(:(@inline f() = 1))
    return revise_files(Base.root_module(REVISE), request.folders, unchanged)
end

function apply_edits(request::Protocol.Reload)
    files = String[]
    for edit in request.edits
        changed = changed_statements(edit)
        changed === nothing && return basename(edit.file) * " has a syntax error", false
        all(is_plain_method, changed) || return "more than functions changed in " * basename(edit.file), true
        isempty(changed) || push!(files, edit.file)
    end
    problem = isempty(files) ? "" : revise_problem(request)
    isempty(files) || !isempty(problem) || (problem = Base.invokelatest(revise_files, Base.root_module(REVISE), request.folders, files))
    return problem, !isempty(problem)
end

function revise_problem(request::Protocol.Reload)
    REVISE_PROBLEM[] === nothing && (REVISE_PROBLEM[] = locate_revise(request.tools_load_path))
    return REVISE_PROBLEM[]::String
end

"The tests' environment stays first in the load path, so Revise gets its version of a dependency that both have."
function locate_revise(tools_load_path::Vector{String})
    before = copy(LOAD_PATH)
    append!(LOAD_PATH, tools_load_path)
    try
        return Base.locate_package(REVISE) === nothing ? "Revise is not installed" : call_dynamically(load_revise)::String
    finally
        append!(empty!(LOAD_PATH), before)
    end
end

function load_revise()
    try
        # In its usual mode it waits for a REPL.
        withenv(() -> Base.require(REVISE), "JULIA_REVISE" => "manual")
    catch err
        return "Revise could not be loaded: " * first(split(printed_text(showerror, err), '\n'))
    end
    return all(name -> Base.invokelatest(isdefined, Base.root_module(REVISE), name), REVISE_NAMES) ? "" : "jlci does not know this version of Revise"
end

function revise_files(revise::Module, folders::Vector{String}, files::Vector{String})
    left = Set(files)
    for (id, mod) in collect(Base.loaded_modules)
        source = Base.invokelatest(source_of, id, mod)
        any(folder -> startswith(source, folder), folders) || continue
        followed = revise.watch_package(id)
        followed === nothing && continue
        for file in revise.srcfiles(followed)
            path = joinpath(revise.basedir(followed), file)
            if isfile(path) && realpath(path) in files
                realpath(path) in REVISED_FILES || Base.invokelatest(has_cache_file, id, mod) || return "the precompile cache of " * id.name * " has been replaced"
                push!(REVISED_FILES, realpath(path))
                push!(revise.revision_queue, (followed, file))
                delete!(left, realpath(path))
            end
        end
    end
    isempty(left) || return "Revise does not follow " * basename(first(left))
    isempty(files) || revise.revise(throw=true)
    return ""
end

"Whether the precompile cache that `mod` was loaded from is still on disk."
function has_cache_file(id::Base.PkgId, mod::Module)
    loaded = id => Base.module_build_id(mod) % UInt64
    return any(Base.find_all_in_cache_path(id)) do file::String
        try
            return loaded in first(Base.parse_cache_header(file))
        catch
            # It is of another build of Julia.
            return false
        end
    end
end

function source_of(id::Base.PkgId, mod::Module)
    path = id.uuid === nothing ? nothing : pathof(mod)
    return path !== nothing && isfile(path) ? realpath(path) : ""
end

"The statements that only one of the two texts has, or `nothing` if one does not parse."
function changed_statements(edit::Protocol.Edit)
    before, after = parse_statements(edit.before, edit.file, 1), parse_statements(edit.after, edit.file, 1)
    (before === nothing || after === nothing || any(has_parse_error, after)) && return nothing
    old, new = flatten!(Any[], before, ""), flatten!(Any[], after, "")
    # Where the same statements have only moved, a later definition may have become the earlier one.
    changed = Any[setdiff(old, new); setdiff(new, old)]
    return Any[last(pair) for pair in (isempty(changed) && old != new ? new : changed)]
end

has_parse_error(@nospecialize(node::Any)) = node isa Expr && node.head in (:error, :incomplete)

"Add each top-level statement, paired with the name of its module. Line numbers and test items are left out."
function flatten!(found::Vector{Any}, statements::Vector{Any}, within::String)
    for node in statements
        if node isa LineNumberNode || Meta.isexpr(node, :macrocall) && macro_name(node) in TEST_MACROS
            continue
        elseif Meta.isexpr(node, :module)
            push!(found, Pair{String,Any}(within, Expr(:module, node.args[1:end-1]...)))
            flatten!(found, node.args[end].args, string(within, '.', node.args[end-1]))
        elseif Meta.isexpr(node, :toplevel) || Meta.isexpr(node, :block)
            flatten!(found, node.args, within)
        elseif is_docstring(node)
            flatten!(found, Any[node.args[end]], within)
        else
            push!(found, Pair{String,Any}(within, without_lines(node)))
        end
    end
    return found
end

is_docstring(@nospecialize(node::Any)) = Meta.isexpr(node, :macrocall) && node.args[1] == GlobalRef(Core, Symbol("@doc"))

function without_lines(@nospecialize(node::Any))
    node isa QuoteNode && return QuoteNode(without_lines(node.value))
    node isa Expr || return node
    parts = Any[without_lines(part) for part in node.args if !(part isa LineNumberNode)]
    return Expr(node.head, parts...)
end

"Whether a statement only defines a method that is compiled when it is called. Other code has run, or was copied, as the package loaded."
function is_plain_method(@nospecialize(node::Any))
    node isa Expr || return false
    node.head === :macrocall && return macro_name(node) in METHOD_MACROS && is_plain_method(node.args[end])
    (node.head in (:function, :(=)) && defines_function(node)) || return false
    return !mentions(node.args[1], :__init__) && !mentions(node, Symbol("@generated"))
end

mentions(@nospecialize(node::Any), name::Symbol) = node === name || node isa Expr && any(part -> mentions(part, name), node.args)
