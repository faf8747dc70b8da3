module Outcomes

export T

struct T
    value::Int
end

increment(x) = x + 1
explode(x) = error("boom $x")

end
