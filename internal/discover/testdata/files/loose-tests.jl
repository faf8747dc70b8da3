using Test: @test, @testset
helper(x) = @test x
typed(x::T)::Bool where {T} =
    @test x
lambda = x -> @test x
function long(x)
    @testset "in a function" begin helper(x) end
end
macro check(x) :(@test $x) end
code = quote @test false end
@testitem "ends early" begin
    @test true
end
    @test false
    @test false
@testitem "qualified" begin end
Test.@test_throws ErrorException f()
@testitem "qualified in another way" begin end
@Test.test(false)
@testitem "loop" begin end
for i in 1:2
    @test_broken i == 3
end
@testitem "let and if" begin end
let x = 1; if x > 0; @inferred f(x); end; end
@testmodule Setup begin end
@test_logs f()
@testsetup module Other end
mktempdir() do dir
    @test isdir(dir)
end
@testitem "a set between items" begin end
@testset "between" begin
    @test false
    @test false
end
@testitem "a helper that is called" begin end
indirect() = long(1)
indirect()
@testitem "on one line" begin end; ok && @test false
@testitem "nothing after it" begin end
println("@test false") # @test false
