using TestItems: @testitem,
    @testmodule

"doc"
module P
@testitem "in a documented module" begin @test false end
begin
    "doc"
    @testitem "in a block, documented" begin end
end
end

@testitem("in parentheses", tags=[:a], begin 1, 2 end)
@testitem "a header of" tags=[
    :many,
] #=
=# setup=[Lines] begin end
@testitem "one" begin end; @testitem "two" (a; b)

@testitem "outer" begin
    @testitem "a part of its body" begin end
end
# @testitem "commented" begin end
text = """
@testitem "in a string" begin end
"""
quote
    @testitem "quoted" begin end
end
:(@testitem "quoted too" begin end)
@doc @testitem
import Base: +, ==
@testitem "after an imported operator" begin end
const op = +
@testitem "after an operator as a value" begin end
