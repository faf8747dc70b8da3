# Copies the source of a package's newest release, and nothing that it needs. fetch.go reads the answer.

function download_release(name::String, uuid::Base.UUID, release::Release)
    project = dirname(Base.active_project())
    write(joinpath(project, "Project.toml"), "[deps]\n$(repr(name)) = \"$uuid\"\n")
    write(joinpath(project, "Manifest.toml"),
          "[[$(repr(name))]]\nuuid = \"$uuid\"\nversion = \"$(release.version)\"\ngit-tree-sha1 = \"$(release.tree)\"\n")
    VERSION < v"1.6-" && return Pkg.instantiate()
    # Unlike Pkg.instantiate, this runs none of the package's code, which would miss its dependencies.
    context = Pkg.Types.Context()
    VERSION < v"1.7-" ? Pkg.Operations.download_source(context, Pkg.Operations.load_all_deps(context)) : Pkg.Operations.download_source(context)
end

function make_writable(dir::String)
    for (parent, dirs, files) in walkdir(dir), path in [joinpath(parent, name) for name in vcat(dirs, files)]
        islink(path) || chmod(path, filemode(path) & 0o777 | 0o200)
    end
end

function copy_release(name::String, uuid::Base.UUID, release::Release, destination::String)
    installed() = Pkg.Operations.find_installed(name, uuid, Base.SHA1(release.tree))
    is_new = !isdir(installed())
    try
        is_new && download_release(name, uuid, release)
    catch
        # Before Julia 1.6 Pkg goes on to build the package, and may fail at that.
        VERSION < v"1.6-" && isdir(installed()) || rethrow()
    end
    source, unfinished = installed(), joinpath(WORK, "copy")
    isdir(source) || error("Pkg did not install $name $(release.version). It installs no standard library.")
    cp(source, unfinished)
    make_writable(unfinished)
    # Pkg builds a package only as it installs it, so it would never build this one.
    is_new && isfile(joinpath(source, "deps", "build.jl")) && rm(source; recursive=true, force=true)
    mkpath(dirname(destination))
    mv(unfinished, destination)
end

function fetch_newest(parent::String, name::String)
    registries = open_registries()
    uuids = unique(Base.UUID[uuid for registry in registries for uuid in uuids_named(registry, name)])
    found = length(uuids) == 1 ? releases(registries, uuids[1]) : Release[]
    outcome = Dict{String,Any}("Packages" => length(uuids), "Releases" => length(found))
    filter!(release -> release.supports_this_julia, found)
    isempty(found) && return outcome
    newest = found[end]
    folder = "$(newest.version)-$(newest.tree[1:10])"
    destination = joinpath(parent, folder, name)
    isdir(destination) || copy_release(name, uuids[1], newest, destination)
    merge(outcome, Dict("Version" => string(newest.version), "Folder" => folder))
end
