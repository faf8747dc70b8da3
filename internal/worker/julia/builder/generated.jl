# A `@generated` function should depend on its argument types alone, but nothing enforces that. One that is being worked on
# may read a file, a variable or a global that has changed by the next run. So its code, and its callers', stays out of the image.

method_instance(@nospecialize(code::Any)) = code isa Core.CodeInstance ? code.def : code

"Leave out the code that a generated function under one of `folders` has had a part in."
function discard_generated_code(folders::Vector{String})
    new_code = isdefined(Base, :newly_inferred) ? Base.newly_inferred : Core.Compiler.newly_inferred
    pending = Any[method_instance(code) for code in new_code if is_generated_in(folders, method_instance(code))]
    discarded = Base.IdSet{Any}()
    while !isempty(pending)
        instance = method_instance(pop!(pending))
        (instance isa Core.MethodInstance && !(instance in discarded)) || continue
        push!(discarded, instance)
        isdefined(instance, :backedges) || continue
        append!(pending, instance.backedges[index] for index in eachindex(instance.backedges) if isassigned(instance.backedges, index))
    end
    filter!(code -> !(method_instance(code) in discarded), new_code)
    return nothing
end

function is_generated_in(folders::Vector{String}, @nospecialize(instance::Any))
    (instance isa Core.MethodInstance && instance.def isa Method && isdefined(instance.def, :generator)) || return false
    source = pathof(Base.moduleroot(instance.def.module))
    return source !== nothing && any(folder -> startswith(source, folder), folders)
end
