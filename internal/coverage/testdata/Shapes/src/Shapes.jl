# The tests call every function in ways that reach every statement.
module Shapes

constant() = 1
@inline small(x) = x + 1
same(x) = x
through(x) = same(x)

"Has a docstring."
function branches(x)
    y = small(x)
    z = constant()
    if x > 1
        return 0
    elseif x > 0
        y += 1
    else
        y -= 1
    end
    return y + z
end

function foldable()
    a = 2
    return small(a)
end

function blocks(xs::Vector{T}; start=0) where {T}
    local total
    begin
        total = start
    end
    let
        total += length(xs)
    end
    @inbounds for x in xs
        x < 0 && continue
        total += x
    end
    while true
        total += 1
        total > 0 && break
    end
    try
        error("thrown")
    catch
        total += 1
    finally
        total += 2
    end
    total
end

function spread(xs,
                scale)
    doubled = map(xs) do x
        x * scale
    end
    function inner(x)
        return x +
               scale
    end
    @static if VERSION < v"0.7"
        error("no Julia that jlci runs gets here")
    end
    @assert begin
        scale > 0
    end
    return inner.(doubled)
end

struct Box
    value::Int
    function Box(value)
        return new(value + 1)
    end
end

Base.length(box::Box) = box.value + 1

macro twice(ex)
    escaped = esc(ex)
    return quote
        $escaped + $escaped
    end
end

if VERSION < v"0.7"
    ancient(x) = x + 1
end

@generated function arity(xs...)
    n = length(xs)
    return :(length(xs) + $n)
end

function double(x::Cint)
    return x + x
end

const CALLBACK = Ref(C_NULL)
call_back(x) = ccall(CALLBACK[], Cint, (Cint,), x)

@noinline function register()
    CALLBACK[] = @cfunction(double, Cint, (Cint,))
end

function __init__()
    register()
end

const LAST = Ref(0)

function ends_in_name(x)
    LAST[] = x
    nothing
end

function ends_in_literal(x)
    x > 0 && return "positive"
    "other"
end

function only_name(x)
    x
end

# What is inferred here is kept in the precompile cache, without counters.
precompile(branches, (Int,))
precompile(foldable, ())
precompile(through, (Int,))
precompile(__init__, ())
register()
call_back(arity(1))

end
