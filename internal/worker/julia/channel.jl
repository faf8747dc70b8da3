# A message is a count of fields on a line, then each field as its length on a line and its bytes.
# protocol.go is the other end.

const GREETING = "\njlci-worker\n"
const MAX_FIELD_BYTES = 256 * 1024
const NOWHERE = LineNumberNode(0, :none)

struct ControlChannel
    requests::IO
    replies::IO
    "Messages that are yet to be sent."
    queued::IOBuffer
end

ControlChannel(requests::IO, replies::IO) = ControlChannel(requests, replies, IOBuffer())

"""
Keep the pipes that jlci started us with as the control channel, and point the standard streams
elsewhere. Julia holds duplicates of the descriptors, so no item, C library or child can reach them.
"""
function take_standard_streams()
    channel = ControlChannel(stdin, stdout)
    redirect_stdin(empty_input())
    redirect_stdout(stderr)
    point_display_at_stdout()
    write(channel.replies, GREETING)
    return channel
end

empty_input() = open(Sys.iswindows() ? "NUL" : "/dev/null")

"The next request's fields; none once jlci has closed the channel."
function receive(channel::ControlChannel)
    fields = String[]
    count = readline(channel.requests)::String
    isempty(count) && return fields
    for _ in 1:parse(Int, count)
        size = parse(Int, readline(channel.requests)::String)
        push!(fields, String(read!(channel.requests, Vector{UInt8}(undef, size))::Vector{UInt8}))
    end
    return fields
end

"Keep a message for the next `send`. Writing lets other tasks run, and one of them may never give way again."
function queue(channel::ControlChannel, fields::Vector{String})
    write(channel.queued, string(length(fields)), '\n')
    for field in fields
        text = clipped(field)
        write(channel.queued, string(sizeof(text)), '\n', text)
    end
    return nothing
end

queue_warning(channel::ControlChannel, text::String, place::LineNumberNode=NOWHERE) =
    queue(channel, String["warning", text, string(place.file), string(place.line)])

function send_queued(channel::ControlChannel)
    position(channel.queued) > 0 && write(channel.replies, take!(channel.queued))
    return nothing
end

function send(channel::ControlChannel, fields::Vector{String})
    queue(channel, fields)
    send_queued(channel)
end

send(channel::ControlChannel, fields::String...) = send(channel, String[fields...])

function clipped(text::String)
    sizeof(text) <= MAX_FIELD_BYTES && return text
    bytes, half = codeunits(text), MAX_FIELD_BYTES ÷ 2
    return string(String(bytes[1:half]), "\n…\n", String(bytes[end-half+1:end]))
end
