@testitem "lacks its end" begin
    @test true

@testitem "has two" begin
    end
end
