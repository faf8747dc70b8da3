@testitem "an arrow of Julia 1.13" skip=a 🢲 b begin
    f🢲begin 1 end
end
@testitem "operator suffixes" skip=a +ᵅ b *₁ c -˱ d begin end
(@testitem "in parentheses, over several lines"
    tags=[:a]
    begin
        1
    end
)
@testitem "labels" begin
    @label outer for i in a
        i > 1 ? break outer i : continue outer
        x[c ? break : end]
    end
    @label begin break _ if c 1 else 2 end end
end
@testitem "type groups" begin
    typegroup; struct A end; end
    typegroup #= c =#
        Base.@kwdef mutable struct B end
    end
    @eval typegroup
        @doc "C" struct C end
    end
end
@testitem "after them" begin @__FUNCTION__ end
