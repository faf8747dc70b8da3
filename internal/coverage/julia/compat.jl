# The internals that watch.jl needs, chosen by what this Julia has.

const HAS_CODE_INSTANCES = isdefined(Core, :CodeInstance)

"Call `visit` on every method at least once."
function visit_methods(@nospecialize(visit::Function))
    isdefined(Core, :methodtable) && return Base.visit(visit, Core.methodtable)
    seen = IdDict{Any,Any}()
    for mod in Base.loaded_modules_array()
        visit_methods(visit, mod, seen)
    end
end

function visit_methods(@nospecialize(visit::Function), mod::Module, seen::IdDict{Any,Any})
    haskey(seen, mod) && return
    seen[mod] = nothing
    for name in ccall(:jl_module_names, Vector{Symbol}, (Any, Cint, Cint), mod, true, false)
        (isdefined(mod, name) && isconst(mod, name) && !Base.isdeprecated(mod, name)) || continue
        value = Base.unwrap_unionall(getfield(mod, name))
        if value isa Module
            visit_methods(visit, value, seen)
        elseif value isa DataType && isdefined(value.name, :mt) && !haskey(seen, value.name.mt)
            seen[value.name.mt] = nothing
            Base.visit(visit, value.name.mt)
        end
    end
end

function specializations(method::Method)
    found = Any[]
    stored = method.specializations
    if stored isa Core.MethodInstance
        push!(found, stored)
    elseif stored isa Core.SimpleVector
        for i in 1:length(stored)
            isassigned(stored, i) && stored[i] isa Core.MethodInstance && push!(found, stored[i])
        end
    elseif stored !== nothing
        Base.visit(instance -> push!(found, instance), stored)
    end
    return found
end

function code_instances(instance::Core.MethodInstance)
    found = Any[]
    code = isdefined(instance, :cache) ? instance.cache : nothing
    while code !== nothing
        push!(found, code)
        code = isdefined(code, :next) ? code.next : nothing
    end
    return found
end

"Invalidate the code for `instance` and for its callers, as redefining its method would."
function discard_code(instance::Core.MethodInstance, seen::IdDict{Any,Any})
    HAS_CODE_INSTANCES || return
    atomic = isdefined(Base, :isfieldatomic) && Base.isfieldatomic(Core.CodeInstance, :max_world)
    pending = Any[instance]
    while !isempty(pending)
        next = pop!(pending)
        next isa Core.CodeInstance && (next = next.def)
        (next isa Core.MethodInstance && !haskey(seen, next)) || continue
        seen[next] = nothing
        for code in code_instances(next)
            atomic ? setfield!(code, :max_world, UInt(0), :release) : setfield!(code, :max_world, UInt(0))
        end
        isdefined(next, :backedges) || continue
        callers = next.backedges
        for i in 1:length(callers)
            isassigned(callers, i) && push!(pending, callers[i])
        end
    end
end

"Whether the compiler has worked on `method`, and so may have run it without counting."
function was_inferred(method::Method)
    for instance in specializations(method)
        HAS_CODE_INSTANCES || return true
        for code in code_instances(instance)
            code.max_world == 0 || return true
        end
    end
    return false
end
