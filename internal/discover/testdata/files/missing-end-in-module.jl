module M
@testitem "takes the end of the module" begin
    @test true

@testitem "after" begin end
end
