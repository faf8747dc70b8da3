# The body of an image's module. It loads the packages that the tests had loaded, and compiles the signatures that they ran.
# The inputs and the report are files beside this one, whose fields each end in NUL.

# This code runs once, and should not add to the image.
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

include("signatures.jl")
include("generated.jl")

read_fields(name::String) = String.(split(read(joinpath(@__DIR__, name), String), '\0')[1:end-1])

report(kind::String, name::String) = open(file -> print(file, kind, '\0', name, '\0'), joinpath(@__DIR__, "report"), "a")

"Have Julia load the very builds that the tests had, and fail where it would otherwise precompile. Return the packages by name."
function pin_packages()
    ids = Dict{String,Base.PkgId}()
    for (name, uuid, build_id) in Iterators.partition(read_fields("packages"), 3)
        ids[name] = Base.PkgId(isempty(uuid) ? nothing : Base.UUID(uuid), name)
        push!(Base._concrete_dependencies, ids[name] => parse(UInt128, build_id; base=16))
    end
    return ids
end

function load_package(id::Base.PkgId)
    try
        return Base.require(id)
    catch
        report("unloadable", id.name)
        rethrow()
    end
end

function build()
    # The packages must see the tests' depots, and not the one that the image goes into.
    popfirst!(DEPOT_PATH)
    ids = pin_packages()
    worker = load_package(ids["JLCIWorker"])
    needs = [ids[name] for name in read_fields("needs")]
    # An extension can be found only once its parent is loaded, and Julia then loads it.
    foreach(load_package, filter(id -> Base.locate_package(id) !== nothing, needs))
    foreach(id -> Base.root_module_exists(id) || report("foreign", id.name), needs)
    Base.invokelatest(worker.start_loading_images, read_fields("images"), "", "")

    roots = Dict{Symbol,Module}(nameof(mod) => mod for mod in Base.loaded_modules_array())
    foreach(text -> Base.invokelatest(compile_signature, text, roots), read_fields("signatures"))
    Base.invokelatest(discard_generated_code, read_fields("developed"))
    foreach(name -> report("requires", String(name)), keys(roots))
    return nothing
end

build()
