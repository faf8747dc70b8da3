module EveryFailure

double(x::Int) = 2x
refuse(x) = error("refused $x")

end
