# Messages as bytes. protocol/encoding.go describes the format.
# These functions look at types as they run, so that they are compiled once and not for each message.

const MAX_STRING_BYTES = 256 * 1024

@infer_once function write_message(buffer::IOBuffer, @nospecialize(message::Any))
    content = IOBuffer()
    write_chunk(content, String(nameof(typeof(message))::Symbol))
    write_chunk(content, encode(message))
    write_chunk(buffer, String(take!(content)))
    return nothing
end

write_chunk(buffer::IOBuffer, content::String) = write(buffer, string(sizeof(content)), '\n', content)

@infer_once function encode(@nospecialize(value::Any))
    value isa String && return shortened(value)
    value isa Union{Bool,Int32,Int64,UInt64} && return string(value)::String
    value === nothing && return ""
    buffer = IOBuffer()
    if value isa Vector
        for index in 1:length(value)::Int
            write_chunk(buffer, encode(value[index]))
        end
    else
        for index in 1:nfields(value)
            write_chunk(buffer, field_name(typeof(value), index))
            write_chunk(buffer, encode(getfield(value, index)))
        end
    end
    return String(take!(buffer))
end

function shortened(text::String)
    sizeof(text) <= MAX_STRING_BYTES && return text
    bytes, half = codeunits(text), MAX_STRING_BYTES ÷ 2
    return string(String(bytes[1:half]), "\n…\n", String(bytes[end-half+1:end]))
end

field_name(record::DataType, index::Int) = String(fieldname(record, index)::Symbol)

"The next message, which must be of a type in `allowed`, or `nothing` at the end of `source`."
@infer_once function read_message(@nospecialize(source::IO), allowed::Vector{DataType})
    content = read_chunk(source)
    content === nothing && return nothing
    chunks = split_chunks(content)
    length(chunks) == 2 || malformed("it is not a name and a record")
    name, record = chunks[1], chunks[2]
    for message_type in allowed
        String(nameof(message_type)) == name && return decode_record(message_type, record)
    end
    malformed("unknown message " * name)
end

@infer_once function read_chunk(@nospecialize(source::IO))
    size = readline(source)::String
    return isempty(size) ? nothing : String(read!(source, Vector{UInt8}(undef, parse(Int, size)))::Vector{UInt8})
end

function split_chunks(text::String)
    source, chunks = IOBuffer(text), String[]
    while !eof(source)
        push!(chunks, read_chunk(source)::String)
    end
    return chunks
end

function decode(@nospecialize(T::Type), text::String)
    T === String && return text
    T === Bool && return decode_boolean(text)
    (T === Int || T === Int64) && return parse(Int64, text)
    T === Union{Int64,Nothing} && return isempty(text) ? nothing : parse(Int64, text)
    T === UInt64 && return seldom(parse, T, text)
    return T <: Vector ? decode_list(T, text) : decode_record(T::DataType, text)
end

decode_boolean(text::String) = text == "true" ? true : text == "false" ? false : malformed("not a boolean: " * text)

function decode_list(@nospecialize(T::Type), text::String)
    list = T()
    for element in split_chunks(text)
        push!(list, decode(eltype(T), element))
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
