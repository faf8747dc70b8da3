@testset "verify" begin
    @test verify("12344")
    @test verify("4242 4242 4242 4242")

    @testset "typo in digit $place" for place in 1:3
        number = collect("12344")
        number[place] += 1
        @test !verify(String(number))
    end
end
