# Loading the compile cache's images, through internals of Julia's code loading. An image holds compiled code and no
# method that a test could call. It is loaded once the tests themselves have loaded every package that it needs.

struct Image
    id::Base.PkgId
    file::String
    "The shared library with its machine code, if it has any."
    library::Union{String,Nothing}
    "The modules that it was compiled against, each with its build id."
    requires::Vector{Pair{Base.PkgId,UInt128}}
end

mutable struct ImageLoader
    "The file for jlci. compilecache/trace.go reads it."
    notes::String
    package_name::String
    package_dir::String
    waiting::Vector{Image}
    modules::Dict{Base.PkgId,Module}
    "The package under test, and those that depend on it."
    own::Vector{Base.PkgId}
    "How many of Julia's loaded modules are in `modules`."
    seen::Int
    "The loader runs in this world, so that no package's methods can make it compile again."
    world::UInt
end

"Julia calls this after it has loaded a package."
(loader::ImageLoader)(::Base.PkgId) = Base.invoke_in_world(loader.world, load_ready_images, loader)

"Load each of the images in `files` as soon as it can be. Each comes after those that it requires."
function start_loading_images(files::Vector{String}, notes::String, package_name::String, package_dir::String)
    loader = ImageLoader(notes, package_name, package_dir, Image[], Dict{Base.PkgId,Module}(), Base.PkgId[], 0, Base.get_world_counter())
    find_new_modules(loader, "initial")
    for file in files
        name = splitext(basename(file))[1]
        try
            has_machine_code = isfile(Base.ocachefile_from_cachefile(file))
            push!(loader.waiting, Image(Base.PkgId(name), file, has_machine_code ? Base.ocachefile_from_cachefile(file) : nothing, required_modules(file)))
        catch
            write_note(loader, "broken", name)
        end
    end
    load_ready_images(loader)
    push!(Base.package_callbacks, loader)
    return loader
end

required_modules(cache_file::String) = Base.parse_cache_header(cache_file)[3]::Vector{Pair{Base.PkgId,UInt128}}

function load_ready_images(loader::ImageLoader)
    lock(Base.require_lock)
    try
        find_new_modules(loader, "package")
        index = 1
        while index <= length(loader.waiting)
            image = loader.waiting[index]
            state = state_of(loader, image)
            state === :waiting && (index += 1; continue)
            write_note(loader, state === :stale ? "stale" : load_image(loader, image) ? "loaded" : "broken", image.id.name)
            deleteat!(loader.waiting, index)
        end
    catch
        # The tests run the same without the rest.
        for image in loader.waiting
            write_note(loader, "broken", image.id.name)
        end
        empty!(loader.waiting)
    finally
        unlock(Base.require_lock)
    end
    return nothing
end

function find_new_modules(loader::ImageLoader, kind::String)
    while loader.seen < length(Base.loaded_modules_order)
        mod = Base.loaded_modules_order[loader.seen+=1]
        id = Base.PkgId(mod)
        loader.modules[id] = mod
        origin = get(Base.pkgorigins, id, nothing)
        source, cache_file = origin === nothing ? (nothing, nothing) : (origin.path, origin.cachepath)
        # No image can refer to a package that was not precompiled.
        kind == "package" && (source === nothing || cache_file === nothing) && continue
        is_own = kind == "package" &&
            (id.name == loader.package_name || startswith(source::String, loader.package_dir) || requires_own(loader, cache_file::String))
        is_own && push!(loader.own, id)
        uuid = id.uuid
        write_note(loader, is_own ? "own" : kind, id.name, uuid === nothing ? "" : string(uuid), string(Base.module_build_id(mod); base=16), something(cache_file, ""))
    end
    return nothing
end

function requires_own(loader::ImageLoader, cache_file::String)
    isempty(loader.own) && return false
    for (id, _) in required_modules(cache_file)
        id in loader.own && return true
    end
    return false
end

"A build id changes whenever a package is precompiled, so an image of other code than is loaded is `:stale`."
function state_of(loader::ImageLoader, image::Image)
    state = :ready
    for (id, build_id) in image.requires
        mod = get(loader.modules, id, nothing)
        mod === nothing && (state = :waiting; continue)
        Base.module_build_id(mod) == build_id || return :stale
    end
    return state
end

function load_image(loader::ImageLoader, image::Image)
    required = Any[]
    for (id, _) in image.requires
        push!(required, loader.modules[id])
    end
    mod = try
        Base._include_from_serialized(image.id, image.file, image.library, required)
    catch
        nothing
    end
    mod isa Module || return false
    loader.modules[image.id] = mod
    # An image that is being built must list this one among its requirements.
    ccall(:jl_generating_output, Cint, ()) == 1 || hide_module(image.id, mod)
    return true
end

"Take a module out of Julia's lists, where a test could find it."
function hide_module(id::Base.PkgId, mod::Module)
    deleteat!(Base.loaded_modules_order, findlast(other -> other === mod, Base.loaded_modules_order)::Int)
    delete!(Base.loaded_modules, id)
    delete!(Base.pkgorigins, id)
    @static isdefined(Base, :loaded_precompiles) && delete!(Base.loaded_precompiles, id)
    @static isdefined(Base, :module_keys) && delete!(Base.module_keys, mod)
    return nothing
end

"The size of the trace tells jlci which signatures were compiled before this note."
function write_note(loader::ImageLoader, kind::String, name::String, uuid::String="", build_id::String="", cache_file::String="")
    isempty(loader.notes) && return nothing
    trace = Base.JLOptions().trace_compile
    try
        position = trace == C_NULL ? 0 : filesize(unsafe_string(trace))
        file = open(loader.notes; append=true)
        write(file, join(String[kind, string(position), name, uuid, build_id, cache_file, ""], '\0'))
        close(file)
    catch
        # Without its notes, as on a full disk, jlci only learns less.
    end
    return nothing
end

image_signatures() = Type[
    Tuple{ImageLoader,Base.PkgId},
    Tuple{typeof(load_ready_images),ImageLoader},
    Tuple{typeof(start_loading_images),Vector{String},String,String,String},
]
