"`jlci repl`: the worker's requests, made by a call at the prompt. There is no control channel, so the standard streams are the user's."
module Repl

import Random, Test
import ..JLCIWorker
using ..JLCIWorker: Attempt, Protocol, Worker

# This code is never precompiled, and compiling it would take longer than it ever runs.
@static if isdefined(Base, :Experimental) && isdefined(Base.Experimental, Symbol("@compiler_options"))
    Base.Experimental.@compiler_options compile=min optimize=0 infer=false
end

"protocol/repl.go declares the same message, and says what each field means."
struct OpenRepl
    activate::Protocol.Activate
    working_dir::String
    runtests::String
    path::String
    name::String
    seed::Int64
    reread::Vector{String}
    has_prompt::Bool
end

"A setup module as it was evaluated, with the modification time of each file that it included."
struct DefinedSetup
    request::Protocol.DefineSetup
    included::Dict{String,Float64}
end

mutable struct Session
    opened::OpenRepl
    worker::Worker
    "What `rerun()` runs, as in `OpenRepl`."
    path::String
    name::String
    seed::Int64
    setups::Dict{String,DefinedSetup}
    "The variables that the last run has given `Main`."
    copied::Dict{Symbol,Any}
    has_failed::Bool
end

const SESSION = Ref{Session}()
const STARTED_AT = time()

include("show.jl")
include("items.jl")
include("files.jl")

function read_messages(source::IO, allowed::Vector{DataType})
    messages = Any[]
    while (message = JLCIWorker.read_message(source, allowed)) !== nothing
        push!(messages, message)
    end
    return messages
end

"Ask jlci for the requests that run a test as it is now. There are none if it has printed why not."
function reread(session::Session, path::String, name::String)
    command = Cmd([session.opened.reread; "--path=$path"; "--name=$name"; "--seed=$(session.seed)"])
    flush(stdout)
    return read_messages(IOBuffer(read(ignorestatus(command))), Protocol.REQUESTS)
end

"""
    rerun([name]; seed) -> Bool

Run the test item or the file that `jlci repl` was given, as it is on disk now, and return whether it passed.
An item's variables are then in `Main`, and its module is `ITEM`.

`name` changes to another item of the package, and `seed` to other random numbers, for later calls too.
"""
function rerun(name::Union{AbstractString,Nothing}=nothing; seed::Integer=SESSION[].seed)
    session = SESSION[]
    0 <= seed < Int64(10)^18 || throw(ArgumentError("the seed must be a whole number of up to 18 digits, but it is $seed"))
    if name === nothing ? isempty(session.path) : isempty(name)
        throw(ArgumentError("name an item, as in rerun(\"its name\"), or start with jlci repl FILE:LINE"))
    end
    session.seed = seed
    path, name = name === nothing ? (session.path, session.name) : (session.opened.activate.package_dir, String(name))
    requests = reread(session, path, name)
    passed = false
    if !isempty(requests)
        session.path, session.name = path, name
        settings = JLCIWorker.Settings()
        try
            passed = isempty(name) ? run_file(session, requests[end]) : run_item(session, requests)
        finally
            JLCIWorker.restore(settings)
            JLCIWorker.set_source_path(nothing)
        end
    end
    session.has_failed |= !passed
    return passed
end

"Load what the test needs. Return whether that went well."
function prepare(session::Session)
    worker = session.worker
    show_failures(worker, "The worker-init file", JLCIWorker.activate(worker, session.opened.activate)) || return false
    cd(session.opened.working_dir)
    isempty(session.name) && return load_imports(session)
    requests = reread(session, session.path, session.name)
    return !isempty(requests) && load_item(session, requests)
end

"Revise follows only the packages that are loaded after it, and the one under test is loaded before the first prompt."
function tell_revise(loaded::Base.PkgId)
    loaded.name == "Revise" || return nothing
    revise, package = Base.root_module(loaded), String(SESSION[].worker.package)
    for id in collect(keys(Base.loaded_modules))
        id.name == package && Base.invokelatest(have_revise_follow, revise, id)
    end
    return nothing
end

"Revise waits for a file's next change, so it is also given those that were edited before it was loaded."
function have_revise_follow(revise::Module, id::Base.PkgId)
    isdefined(revise, :watch_package) || return nothing
    followed = revise.watch_package(id)
    (followed !== nothing && all(name -> isdefined(revise, name), (:revision_queue, :srcfiles, :basedir))) || return nothing
    for file in revise.srcfiles(followed)
        mtime(joinpath(revise.basedir(followed), file)) >= STARTED_AT && push!(revise.revision_queue, (followed, file))
    end
    return nothing
end

function run_standard_input(session::Session)
    function exit_if_failed()
        # Before Julia 1.9, an exit in a hook calls the hooks again.
        failed, session.has_failed = session.has_failed, false
        failed && exit(1)
    end
    atexit(exit_if_failed)
    text = read(stdin, String)
    succeeds(() -> include_string(Main, text, "stdin")) || (session.has_failed = true)
    exit_if_failed()
    return nothing
end

function main()
    opened = JLCIWorker.read_message(IOBuffer(hex2bytes(ARGS[end])), DataType[OpenRepl])
    worker = Worker(JLCIWorker.ControlChannel(devnull, devnull), Main)
    session = SESSION[] = Session(opened, worker, opened.path, opened.name, opened.seed, Dict(), Dict(), false)
    Core.eval(Main, :(const rerun = $rerun))
    is_prepared = Base.invokelatest(prepare, session)
    JLCIWorker.set_source_path(nothing)
    push!(Base.package_callbacks, tell_revise)
    # Julia itself goes on to the prompt, where whatever failed can be put right.
    opened.has_prompt && return nothing
    is_prepared || exit(1)
    return Base.invokelatest(run_standard_input, session)
end

end

Repl.main
