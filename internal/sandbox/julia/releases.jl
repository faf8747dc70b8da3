# Reads the releases of a package from the registries, in the form that this Julia's Pkg keeps them.

struct Release
    version::VersionNumber
    tree::String
    supports_this_julia::Bool
end

@static if VERSION >= v"1.7-"
    const JULIA_UUID = Base.UUID("1222c4b2-2114-5bfd-aeef-88e4692bbb3e")

    open_registries() = Pkg.Registry.reachable_registries()

    uuids_named(registry::Pkg.Registry.RegistryInstance, name::String) = Pkg.Registry.uuids_from_name(registry, name)

    function releases_in(registry::Pkg.Registry.RegistryInstance, uuid::Base.UUID)
        haskey(registry, uuid) || return Release[]
        # Julia 1.13 asks for the registry too, and has UUIDs where the others have names.
        entry, read_info = registry[uuid], Pkg.Registry.registry_info
        info = applicable(read_info, registry, entry) ? read_info(registry, entry) : read_info(entry)
        excluded = [range for (range, bounds) in info.compat for (needed, bound) in bounds
                    if needed in ("julia", JULIA_UUID) && !(VERSION in bound)]
        [Release(version, string(about.git_tree_sha1), !any(range -> version in range, excluded))
         for (version, about) in info.version_info if !about.yanked]
    end
else
    struct RegistryFolder
        dir::String
        packages::Dict
    end

    read_table(path::String) = isfile(path) ? Pkg.TOML.parsefile(path) : Dict()

    function open_registries()
        parents = filter(isdir, joinpath.(DEPOT_PATH, "registries"))
        dirs = [joinpath(parent, name) for parent in parents for name in readdir(parent)]
        [RegistryFolder(dir, get(read_table(joinpath(dir, "Registry.toml")), "packages", Dict())) for dir in dirs if isdir(dir)]
    end

    uuids_named(registry::RegistryFolder, name::String) = [Base.UUID(uuid) for (uuid, entry) in registry.packages if entry["name"] == name]

    function releases_in(registry::RegistryFolder, uuid::Base.UUID)
        haskey(registry.packages, string(uuid)) || return Release[]
        dir = joinpath(registry.dir, registry.packages[string(uuid)]["path"])
        excluded = [Pkg.Types.VersionRange(range) for (range, bounds) in read_table(joinpath(dir, "Compat.toml"))
                    if haskey(bounds, "julia") && !(VERSION in Pkg.Types.VersionSpec(bounds["julia"]))]
        [Release(VersionNumber(version), about["git-tree-sha1"], !any(range -> VersionNumber(version) in range, excluded))
         for (version, about) in read_table(joinpath(dir, "Versions.toml")) if !get(about, "yanked", false)]
    end
end

# The releases that are not yanked, oldest first.
function releases(registries::Vector, uuid::Base.UUID)
    found = Release[release for registry in registries for release in releases_in(registry, uuid)]
    sort!(found; by=release -> release.version)
end
