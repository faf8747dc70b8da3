@testset "checkdigit" begin
    @test checkdigit("0") == 0
    @test checkdigit("1234") == 4

    @testset "bad input" begin
        @test_throws ArgumentError checkdigit("")
        @test_throws ArgumentError checkdigit("12-34")
    end
end
