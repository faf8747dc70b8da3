@testitem "b" begin f(1, ; end
@testitem "left to Julia" begin 1 +* 2 end
@testitem "an open bracket" begin
    x = [1, 2
end
@testitem "the wrong bracket" begin
    f(x]
end
@testitem "an extra bracket" begin
    f(x))
end
@testitem "an open string" begin
    x = "abc
end
@testitem "good" begin end
if false
    @testitem "still under if" begin end
end
@testitem "an open comment" begin
    #= no end
end
helper(
@testitem "good too" begin end
