# Prints Julia's declaration of the protocol. In the folder ARGS[1], it then decodes the file `messages`,
# encodes them again into `echoed`, and fails if it can decode any file in `malformed`.

import Logging, Test

include("../../julia/compat.jl")
include("../../julia/protocol.jl")
include("../../julia/encoding.jl")

type_name(T::Type) =
    T isa Union ? "optional " * type_name(T.a === Nothing ? T.b : T.a) :
    T <: Vector ? "list of " * type_name(eltype(T)) : string(nameof(T))

foreach(T -> println("request ", nameof(T)), Protocol.REQUESTS)
foreach(T -> println("response ", nameof(T)), Protocol.RESPONSES)
for name in names(Protocol; all=true)
    record = getfield(Protocol, name)
    (record isa DataType && !(record <: Function) && !startswith(String(name), "#")) || continue
    println("record ", name)
    for field in fieldnames(record)
        println("field ", name, ".", field, ": ", type_name(fieldtype(record, field)))
    end
end

const ALL_MESSAGES = vcat(Protocol.REQUESTS, Protocol.RESPONSES)

cd(ARGS[1])
let source = IOBuffer(read("messages")), echoed = IOBuffer()
    while !eof(source)
        write_message(echoed, read_message(source, ALL_MESSAGES))
    end
    write("echoed", take!(echoed))
end
for file in readdir("malformed")
    source = IOBuffer(read(joinpath("malformed", file)))
    message = try
        read_message(source, ALL_MESSAGES)
    catch
        continue
    end
    error("malformed message ", file, " was read as ", message)
end
