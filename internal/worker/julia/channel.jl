# The pipes that carry messages to and from jlci.

const GREETING = "\njlci-worker\n"
const NOWHERE = LineNumberNode(0, :none)

struct ControlChannel
    requests::IO
    responses::IO
    "Messages that are yet to be sent."
    queued::IOBuffer
end

ControlChannel(requests::IO, responses::IO) = ControlChannel(requests, responses, IOBuffer())

"""
Keep the pipes that jlci started us with as the control channel, and point the standard streams
elsewhere. Julia holds duplicates of the descriptors, so no item, C library or child can reach them.
"""
function take_standard_streams()
    channel = ControlChannel(stdin, without_context(stdout))
    redirect_stdin(empty_input())
    redirect_stdout(stderr)
    point_display_at_stdout()
    write(channel.responses, GREETING)
    return channel
end

empty_input() = open(Sys.iswindows() ? "NUL" : "/dev/null")

"The next request, or `nothing` once jlci has closed the channel."
receive(channel::ControlChannel) = read_message(channel.requests, Protocol.REQUESTS)

"Keep a message for the next `send`. Writing lets other tasks run, and one of them may never yield."
@infer_once queue(channel::ControlChannel, @nospecialize(message::Any)) = write_message(channel.queued, message)

queue_warning(channel::ControlChannel, text::String, place::LineNumberNode=NOWHERE) =
    queue(channel, Protocol.Warning(text=text, file=file_of(place), line=place.line))

file_of(place::LineNumberNode) = string(place.file)::String

function send_queued(channel::ControlChannel)
    position(channel.queued) > 0 && write(channel.responses, take!(channel.queued))
    return nothing
end

@infer_once function send(channel::ControlChannel, @nospecialize(message::Any))
    queue(channel, message)
    send_queued(channel)
end
