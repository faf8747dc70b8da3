# A message is a count of fields on a line, then each field as its length on a line and its bytes.
# protocol.go is the other end.

const GREETING = "\njlci-worker\n"
const MAX_FIELD_BYTES = 256 * 1024

struct ControlChannel
    requests::IO
    replies::IO
end

"""
Keep the pipes that jlci started us with as the control channel, and point the standard streams
elsewhere. Julia holds duplicates of the descriptors, so no item, C library or child can reach them.
"""
function take_standard_streams()
    channel = ControlChannel(stdin, stdout)
    redirect_stdin(open(Sys.iswindows() ? "NUL" : "/dev/null"))
    redirect_stdout(stderr)
    point_display_at_stdout()
    write(channel.replies, GREETING)
    return channel
end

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

function send(channel::ControlChannel, fields::Vector{String})
    message = IOBuffer()
    write(message, string(length(fields)), '\n')
    for field in fields
        text = clipped(field)
        write(message, string(sizeof(text)), '\n', text)
    end
    write(channel.replies, take!(message))
    return nothing
end

send(channel::ControlChannel, fields::String...) = send(channel, String[fields...])

function clipped(text::String)
    sizeof(text) <= MAX_FIELD_BYTES && return text
    bytes, half = codeunits(text), MAX_FIELD_BYTES ÷ 2
    return string(String(bytes[1:half]), "\n…\n", String(bytes[end-half+1:end]))
end
