"The Julia side of a jlci worker. It uses only the standard library, so it cannot conflict with a package under test."
module JLCIWorker

import Logging, Random, Test

include("compat.jl")
include("protocol.jl")
include("encoding.jl")
include("channel.jl")
include("session.jl")
include("syntax.jl")
include("evaluate.jl")
include("cleanup.jl")
include("callers.jl")
include("failures.jl")
include("tally.jl")
include("tasks.jl")
include("attempt.jl")
include("cases.jl")
include("requests.jl")

"The worker's `atexit` hook, which runs after those of the items."
struct ExitHook <: Function
    session::Session
end

# Julia 1.12 takes seconds to compile the part of its parser that reads the long form of this.
(hook::ExitHook)() = before_exit(hook.session)

function before_exit(session::Session)
    show_where_stuck()
    if CURRENT_ATTEMPT[] === nothing && !isempty(TASK_FAILURES)
        seldom(report_task_failures, session, false)
        send_queued(session.channel)
    end
    return nothing
end

"Answer jlci's requests until it closes the channel."
function serve()
    session = Session(take_standard_streams(), Main)
    atexit(ExitHook(session))
    send(session.channel, Protocol.Ready(pid=Int(getpid()), home_dir=homedir()::String, bin_dir=Sys.BINDIR::String))
    while true
        request = receive(session.channel)
        request === nothing && return
        answer(session, request)
    end
end

include("precompile.jl")

end
