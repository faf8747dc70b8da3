"The Julia side of a jlci worker. It uses only the standard library, so it cannot conflict with a package under test."
module JLCIWorker

import Logging, Random, Test

include("compat.jl")
include("channel.jl")
include("session.jl")
include("evaluate.jl")
include("failures.jl")
include("tally.jl")
include("attempt.jl")
include("requests.jl")

"Answer jlci's requests until it closes the channel."
function serve()
    session = Session(take_standard_streams(), Main)
    atexit(show_where_stuck)
    send(session.channel, "ready", string(getpid()), homedir(), Sys.BINDIR::String)
    while true
        request = receive(session.channel)
        isempty(request) && return
        answer(session, request)
    end
end

include("precompile.jl")

end
