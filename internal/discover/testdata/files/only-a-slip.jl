@testset "no real item here" begin end
@tesitem "a dropped letter" begin end
