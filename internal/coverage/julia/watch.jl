# Runs inside a worker, and records what Julia's counters do not show. Each note is three fields that
# end in NUL, in a file named after the process. Tests must run the same if any of this fails.

const SCRATCH = @__DIR__
const COUNTED_DIRS = String[joinpath(String(dir), "") for dir in split(read(joinpath(SCRATCH, "folders"), String), '\0')]
const NOTES = joinpath(SCRATCH, string(getpid(), ".notes"))
const WRITES_COV_FILES = !(:output_code_coverage in fieldnames(Base.JLOptions))
const KNOWN_PACKAGES = Base.PkgId[]
const METHODS = Method[]

Base.include(@__MODULE__, joinpath(SCRATCH, "compat.jl"))

function note(kind::String, path::String, line::Int=0)
    file = open(NOTES, "a")
    write(file, string(kind, '\0', path, '\0', line, '\0'))
    close(file)
end

function is_counted(path::String)
    for dir in COUNTED_DIRS
        startswith(path, dir) && return true
    end
    return false
end

function package_loaded(id::Base.PkgId)
    if WRITES_COV_FILES
        for other in keys(Base.loaded_modules)
            other in KNOWN_PACKAGES && continue
            push!(KNOWN_PACKAGES, other)
            entry = Base.locate_package(other)
            entry === nothing || note("folder", dirname(dirname(entry)))
        end
    end
    entry = Base.locate_package(id)
    (entry === nothing || !is_counted(entry)) && return
    note("loaded", entry)
    # Code that was inferred during precompilation has lost the statements that count its lines.
    seen = IdDict{Any,Any}()
    for method in METHODS
        seen[method] = nothing
    end
    visit_methods() do method::Method
        (is_counted(String(method.file)) && !haskey(seen, method)) || return
        seen[method] = nothing
        push!(METHODS, method)
        for instance in specializations(method)
            discard_code(instance, seen)
        end
    end
end

function process_ending()
    # The first two folders are src and ext. Another may have files that only the tests include.
    if length(COUNTED_DIRS) > 2
        visit_methods() do method::Method
            is_counted(String(method.file)) && push!(METHODS, method)
        end
    end
    for method in METHODS
        was_inferred(method) && note("inferred", String(method.file), Int(method.line))
    end
    WRITES_COV_FILES || return
    for (_, path) in Base._included_files
        note("file", String(path))
    end
end

function run_hook(hook::Function, args::Base.PkgId...)
    try
        hook(args...)
    catch
        note("failed", string(nameof(hook)))
    end
end

note("started", "")
push!(Base.package_callbacks, id -> run_hook(package_loaded, id))
atexit(() -> run_hook(process_ending))
