"""
Fills an image of the compile cache while Julia precompiles it. It loads the packages that the tests had loaded, and compiles
the signatures that they ran. compilecache/builder.go writes its inputs and reads its report, whose fields each end in NUL.
"""
module ImageBuilder

import ..start_loading_images

# This code runs once in a process, so compiling it would only take time.
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

include("signatures.jl")
include("generated.jl")

function build(dir::String)
    # The packages must see the tests' depots, and not the one that the image goes into.
    popfirst!(DEPOT_PATH)
    ids = pin_packages(read_fields(dir, "packages"))
    needs = read_fields(dir, "needs")
    for name in needs
        # An extension can be found only once its parent is loaded, and Julia then loads it.
        Base.locate_package(ids[name]) === nothing || Base.require(ids[name])
    end
    for name in needs
        Base.root_module_exists(ids[name]) || report(dir, "foreign", name)
    end
    start_loading_images(read_fields(dir, "images"), "", "", "")

    roots = IdDict{Any,Any}()
    for mod in Base.loaded_modules_array()
        roots[nameof(mod)] = mod
        report(dir, "requires", String(nameof(mod)))
    end
    for text in read_fields(dir, "signatures")
        Base.invokelatest(compile_signature, text, roots)
    end
    discard_generated_code(read_fields(dir, "developed"))
    return nothing
end

function read_fields(dir::String, name::String)
    fields = String[]
    for field in split(read(joinpath(dir, name), String), '\0')
        push!(fields, String(field))
    end
    pop!(fields)
    return fields
end

function report(dir::String, kind::String, name::String)
    file = open(joinpath(dir, "report"), "a")
    write(file, string(kind, '\0', name, '\0'))
    close(file)
end

"Have Julia load the very builds that the tests had, and fail where it would otherwise precompile. Return the packages by name."
function pin_packages(fields::Vector{String})
    ids = IdDict{Any,Any}()
    for index in 1:3:length(fields)
        name, uuid, build_id = fields[index], fields[index+1], fields[index+2]
        ids[name] = Base.PkgId(isempty(uuid) ? nothing : Base.UUID(uuid), name)
        push!(Base._concrete_dependencies, ids[name] => parse(UInt128, build_id; base=16))
    end
    return ids
end

end
