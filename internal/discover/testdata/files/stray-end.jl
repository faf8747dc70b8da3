@testitem "ends early" begin
    @test true
    end
    @test false
end
@testitem "after" begin end
