# Messages as bytes. protocol/encoding.go describes the format.
# These functions look at types as they run, so that they are compiled once and not for each message.

const MAX_STRING_BYTES = 256 * 1024

@infer_once function write_message(buffer::IOBuffer, @nospecialize(message::Any))
    bytes = sizehint!(UInt8[], 256)
    append_text!(bytes, String(nameof(typeof(message))::Symbol))
    append_value!(bytes, message)
    write(buffer, make_chunk!(bytes, 0))
    return nothing
end

"Add the chunk of a value."
@infer_once function append_value!(bytes::Vector{UInt8}, @nospecialize(value::Any))
    value isa String && return append_text!(bytes, shortened(value))
    value isa Bool && return append_text!(bytes, value ? "true" : "false")
    value isa Int64 && return append_text!(bytes, string(value))
    value isa Union{Int32,UInt64} && return append_text!(bytes, call_dynamically(string, value)::String)
    start = length(bytes)
    if value isa Vector
        for index in 1:length(value)::Int
            append_value!(bytes, value[index])
        end
    else
        for index in 1:nfields(value)
            append_text!(bytes, field_name(typeof(value), index))
            append_value!(bytes, getfield(value, index))
        end
    end
    return make_chunk!(bytes, start)
end

function append_text!(bytes::Vector{UInt8}, text::String)
    start = length(bytes)
    resize!(bytes, start + sizeof(text))
    GC.@preserve bytes text unsafe_copyto!(pointer(bytes, start + 1), pointer(text), sizeof(text))
    return make_chunk!(bytes, start)
end

"Put the length of the bytes after `start` in front of them."
function make_chunk!(bytes::Vector{UInt8}, start::Int)
    size = length(bytes) - start
    digits = ndigits(size)
    resize!(bytes, length(bytes) + digits + 1)
    copyto!(bytes, start + digits + 2, bytes, start + 1, size)
    bytes[start+digits+1] = UInt8('\n')
    for index in digits:-1:1
        size, digit = divrem(size, 10)
        bytes[start+index] = UInt8('0') + digit
    end
    return bytes
end

function shortened(text::String)
    sizeof(text) <= MAX_STRING_BYTES && return text
    half = MAX_STRING_BYTES ÷ 2
    return string(bytes_of(text, 1, half), "\n…\n", bytes_of(text, sizeof(text) - half + 1, half))
end

field_name(record::DataType, index::Int) = String(fieldname(record, index)::Symbol)

"The next message, which must be of a type in `allowed`, or `nothing` at the end of `source`."
@infer_once function read_message(@nospecialize(source::IO), allowed::Vector{DataType})
    size = readline(source)::String
    isempty(size) && return nothing
    chunks = split_chunks(String(read!(source, Vector{UInt8}(undef, parse(Int, size)))::Vector{UInt8}))
    length(chunks) == 2 || malformed("it is not a name and a record")
    name, record = chunks[1], chunks[2]
    for message_type in allowed
        String(nameof(message_type)) == name && return decode_record(message_type, record)
    end
    malformed("unknown message " * name)
end

function split_chunks(text::String)
    chunks, at = String[], 1
    while at <= sizeof(text)
        newline = at
        while codeunit(text, newline) != UInt8('\n')
            newline += 1
        end
        size = parse(Int, bytes_of(text, at, newline - at))
        push!(chunks, bytes_of(text, newline + 1, size))
        at = newline + 1 + size
    end
    return chunks
end

"`count` bytes of `text` from `start`, whether or not they are whole characters."
function bytes_of(text::String, start::Int, count::Int)
    0 <= count <= sizeof(text) - start + 1 || malformed("a chunk is cut short")
    return GC.@preserve text unsafe_string(pointer(text, start), count)
end

@infer_once function decode(@nospecialize(T::Type), text::String)
    T === String && return text
    T === Bool && return decode_boolean(text)
    (T === Int || T === Int64) && return parse(Int64, text)
    T === Union{Int64,Nothing} && return isempty(text) ? nothing : parse(Int64, text)
    T === UInt64 && return call_dynamically(parse, T, text)
    return T <: Vector ? decode_list(T, text) : decode_record(T::DataType, text)
end

decode_boolean(text::String) = text == "true" ? true : text == "false" ? false : malformed("not a boolean: " * text)

function decode_list(::Type{Vector{T}}, text::String) where {T}
    list = T[]
    for element in split_chunks(text)
        push!(list, decode(T, element)::T)
    end
    return list
end

function decode_record(record::DataType, text::String)
    chunks, count = split_chunks(text), fieldcount(record)::Int
    values = Any[]
    for index in 1:count
        name, at = field_name(record, index), 1
        while at < length(chunks) && chunks[at] != name
            at += 2
        end
        at < length(chunks) || malformed("missing field " * name)
        push!(values, decode(fieldtype(record, index), chunks[at+1]))
    end
    length(chunks) == 2count || malformed("unknown or repeated field in " * String(nameof(record)))
    return record(values...)
end

malformed(reason::String) = error("malformed control message: " * reason)
