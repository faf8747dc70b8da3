"The Julia side of a jlci worker. It uses only the standard library, so it cannot conflict with a package under test."
module JLCIWorker

import Logging, Random, Test

# jlci installs one of the folders `script` and `items`, so that nobody waits for code that they do not use to precompile.
const RUNS_SCRIPT = isdir(joinpath(@__DIR__, "script"))

include("compat.jl")
include("protocol.jl")
include("encoding.jl")
include("channel.jl")
include("state.jl")
include("syntax.jl")
include("evaluate.jl")
include("cleanup.jl")
include("callers.jl")
include("failures.jl")
include("tally.jl")
include("tasks.jl")
include("attempt.jl")
HAS_IMAGES && include("images.jl")
HAS_IMAGES && include("builder/ImageBuilder.jl")
include("reload.jl")
include("requests.jl")

"The worker's `atexit` hook, which runs after those of the items."
struct ExitHook <: Function
    worker::Worker
end

# Julia 1.12 takes seconds to compile the part of its parser that reads the long form of this.
(hook::ExitHook)() = before_exit(hook.worker)

function before_exit(worker::Worker)
    runs_script() && return before_script_exits(SCRIPT[])
    print_waiting_backtrace()
    if CURRENT_ATTEMPT[] === nothing && !isempty(TASK_FAILURES)
        call_dynamically(report_task_failures, worker, false)
        send_queued(worker.channel)
    end
    return nothing
end

"Answer jlci's requests until it closes the channel."
function serve(channel::ControlChannel=take_standard_streams())
    worker = Worker(channel, RUNS_SCRIPT ? Module() : Main)
    atexit(ExitHook(worker))
    send(worker.channel, Protocol.Ready(pid=Int(getpid()), home_dir=homedir()::String, bin_dir=Sys.BINDIR::String))
    while true
        request = receive(worker.channel)
        request === nothing && return
        RUNS_SCRIPT && request isa Protocol.RunScript && return run_script(worker, request)
        answer(worker, request)
    end
end

include(RUNS_SCRIPT ? "script/main.jl" : "items/main.jl")
include("precompile.jl")

end
