# Resolves the active project around the versions in its manifest, and installs its packages.
# The other tasks in run_task treat registries and errors in the same way.
# pkg.go describes the arguments, and reads the exit code and the files written into WORK.

# Pkg must load whatever state the project is in.
popfirst!(LOAD_PATH)
import Pkg
pushfirst!(LOAD_PATH, "@")

const WORK, PLAN, REFRESH, TASK = ARGS
const WORDS = ARGS[5:end]
const EXIT_SYSTEM_ERROR, EXIT_CONFLICT, EXIT_PKG_ERROR, EXIT_UNREGISTERED = 1, 10, 11, 12

TASK in ("trial", "oldest") && include("trial.jl")
TASK in ("oldest", "fetch") && foreach(include, ["releases.jl", TASK * ".jl"])

answer(table::Dict) = open(io -> Pkg.TOML.print(io, table), joinpath(WORK, "answer.toml"), "w")

function fail(code::Int, message::String)
    write(joinpath(WORK, "failure"), message)
    exit(code)
end

describe(err::Any) = sprint(showerror, err)
# Pkg downloads in tasks, whose errors come wrapped in the traces of all of them.
describe(err::CompositeException) = join(unique(map(describe, err.exceptions)), '\n')
describe(err::CapturedException) = describe(err.ex)
@static if isdefined(Base, :TaskFailedException)
    describe(err::Base.TaskFailedException) = describe(err.task.exception)
end

function refresh_registries()
    REFRESH == "skip" && return
    write(joinpath(WORK, "refreshed"), "")
    try
        if !isdefined(Pkg, :Registry)
            REFRESH == "install" ? Pkg.Types.registries() : Pkg.API.update_registry(Pkg.Types.Context())
        elseif REFRESH == "update"
            Pkg.Registry.update()
        elseif applicable(Pkg.Registry.add)
            Pkg.Registry.add()
        else
            Pkg.Registry.add("General")
        end
    catch err
        REFRESH == "install" && fail(EXIT_SYSTEM_ERROR, "no registry could be installed: " * describe(err))
        println(stderr, "The registries could not be updated: ", describe(err))
    end
end

function fetch_repositories()
    project = dirname(Base.active_project())
    isdir(joinpath(project, "fetch")) || return
    Pkg.activate(joinpath(project, "fetch"))
    try
        Pkg.instantiate()
    finally
        Pkg.activate(project)
    end
end

function resolve()
    fetch_repositories()
    TASK == "latest" || return Pkg.resolve()
    # Pkg offers this only as an option of Pkg.test.
    context = Pkg.Types.Context()
    Base.CoreLogging.with_logger(Base.CoreLogging.NullLogger()) do
        Pkg.Operations.apply_force_latest_compatible_version!(context)
    end
    Pkg.resolve(context; skip_writing_project=true)
end

function run_task()
    TASK == "build" && return Pkg.build(WORDS)
    TASK == "trial" && return answer(try_all_versions())
    TASK == "oldest" && return answer(find_oldest(WORDS...))
    TASK == "fetch" && return answer(fetch_newest(WORDS...))
    resolve()
end

# Returns the exception, or nothing. The empty registry in WORK/depot keeps Pkg from downloading one.
function attempt(needs_registry::Bool)
    depots = copy(DEPOT_PATH)
    if !needs_registry || REFRESH == "skip"
        # The first depot is where things are installed, but the oldest Pkg looks in no other.
        add! = needs_registry || isdefined(Pkg, :Registry) ? push! : pushfirst!
        add!(DEPOT_PATH, joinpath(WORK, "depot"))
    end
    try
        run_task()
        return nothing
    catch err
        return err
    finally
        append!(empty!(DEPOT_PATH), depots)
    end
end

# Pkg has no public types for its errors, and reports some conflicts as plain ones.
kind(err::Any) = nameof(typeof(err))
is_unregistered(err::Any) = occursin(r"be registered|no known versions", describe(err))
is_conflict(err::Any) = kind(err) == :ResolverError || is_unregistered(err) || occursin("empty intersection", describe(err))

function main()
    PLAN == "refresh" && refresh_registries()
    err = attempt(PLAN != "none")
    err === nothing && return
    # A registry may be too old for the project, and some standard libraries come from one.
    if PLAN == "keep" && REFRESH != "skip" && is_conflict(err) || PLAN == "none" && is_unregistered(err)
        refresh_registries()
        err = attempt(true)
        err === nothing && return
    end
    is_unregistered(err) && fail(EXIT_UNREGISTERED, describe(err))
    code = is_conflict(err) ? EXIT_CONFLICT : kind(err) in (:IOError, :SystemError) ? EXIT_SYSTEM_ERROR : EXIT_PKG_ERROR
    fail(code, describe(err))
end

main()
