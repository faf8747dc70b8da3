@testitem "leaks" begin
    for character in ENV["API_TOKEN"]
        print(character)
    end
    println(" ", ENV["db_password"], " ", ENV["SHORT_KEY"])
    @testset "$(ENV["API_TOKEN"])" begin
        @test ENV["API_TOKEN"] == "other"
    end
    error(ENV["API_TOKEN"])
end
