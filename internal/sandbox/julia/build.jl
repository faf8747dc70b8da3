# Runs the build script ARGS[2], and lists the files that it uses in ARGS[1], for buildrecord.go.
# Each entry is a letter, a path and a zero byte: `u` for a file that was used, `p` for the entry file
# of a package that was loaded, and `e` for a source file that was edited after it had been read.

module JLCIBuild

const LIST, SCRIPT = splice!(ARGS, 1:2)
const READ_AT = Dict{String,Float64}()
const WRITTEN = Set{String}()
const LOCK = ReentrantLock()

function note(path::String, writing::Bool)
    lock(LOCK)
    try
        path = abspath(path)
        writing ? push!(WRITTEN, path) : get!(READ_AT, path, mtime(path))
    catch
        # The script will get the same error when it opens the path.
    finally
        unlock(LOCK)
    end
end

# Every reading or writing of a file by its name goes through this method, and Julia has no hook for it.
const WORLD = ccall(:jl_get_world_counter, UInt, ())
function Base.open(path::String; options...)
    given(name::Symbol) = get(options, name, nothing) === true
    # A file that is appended to is a log, which others may write too.
    given(:append) || note(path, given(:write) || given(:truncate))
    @static if isdefined(Base, :invoke_in_world)
        return Base.invoke_in_world(WORLD, open, path; options...)
    else
        return invoke(open, Tuple{AbstractString}, path; options...)
    end
end

# The oldest Julias include a file without `open`.
push!(Base.include_callbacks, (_, path) -> note(String(path), false))

atexit() do
    list = IOBuffer()
    for path in union(WRITTEN, keys(READ_AT))
        edited = endswith(path, ".jl") && !(path in WRITTEN) && isfile(path) && READ_AT[path] ∉ (0, mtime(path))
        print(list, edited ? 'e' : 'u', path, '\0')
    end
    for id in collect(keys(Base.loaded_modules))
        path = id.uuid === nothing ? nothing : Base.locate_package(id)
        path === nothing || print(list, 'p', path, '\0')
    end
    write(LIST, take!(list))
end

end

Core.eval(Base, :(PROGRAM_FILE = $(JLCIBuild.SCRIPT)))
include(JLCIBuild.SCRIPT)
