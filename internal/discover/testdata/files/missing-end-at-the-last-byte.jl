module M
@testitem "is whole" begin end