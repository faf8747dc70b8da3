@testitem "one" begin print(getpid()) end
@testitem "two" begin print(getpid()); @test !haskey(ENV, "FAIL") end
@testitem "three" begin print(getpid()) end
