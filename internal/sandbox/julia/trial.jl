# Asks Pkg's resolver for the active project's versions, without installing them. It needs Julia 1.6.
# Pkg has no public way to do that.

const Solution = Dict{Base.UUID,Pkg.Types.PackageSpec}

function trial_context()
    fetch_repositories()
    Pkg.Types.Context()
end

# Resolves the project and its manifest together with required, or throws Pkg's error.
function solve(context::Pkg.Types.Context, required::Vector{Pkg.Types.PackageSpec}=Pkg.Types.PackageSpec[])
    resolve! = Pkg.Operations.resolve_versions!
    if VERSION < v"1.7-"
        packages = Pkg.Operations.load_all_deps(context, deepcopy(required))
        resolve!(context, packages)
    else
        packages = Pkg.Operations.load_all_deps(context.env, deepcopy(required))
        args = (context.env, context.registries, packages, context.julia_version)
        # From Julia 1.9 there is one more argument, which would admit only installed versions.
        applicable(resolve!, args...) ? resolve!(args...) : resolve!(args..., false)
    end
    Solution(package.uuid => package for package in packages)
end

function try_all_versions()
    context = trial_context()
    # Offline, the resolver would take a version that is not installed for one that does not exist.
    was_offline = Pkg.OFFLINE_MODE[]
    Pkg.offline(false)
    try
        Dict("UUIDs" => string.(collect(keys(solve(context)))))
    finally
        Pkg.offline(was_offline)
    end
end
