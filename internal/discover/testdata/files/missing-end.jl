@testitem "before" begin end
@testitem "lacks its end" begin
    if x
        @test true
end

@testitem "after" begin
    @test false
end
@testitem "lacks it too" begin
    @testitem "indented deeper" begin end
@testitem "on one line" begin @test true; @testitem "beside it" begin end
