@testitme "swapped letters" begin end
@test_item "an underscore" begin end
@TestItem("capitals", begin end)
@testmodul Setup begin end
@static if VERSION > v"1.6"
    @testitem "under @static if" begin end
end
for i in 1:2
    @testitem "in a loop $i" begin end
end
let; @testitem "under let" begin end end
@testset "a set" begin
    @testitem "in a test set" begin end
end
function f()
    @testsnippet InFunction begin end
end
ok && @testitem "an operand" begin end
TestItems.@testitem "qualified" begin end
@TestItems.testitem "qualified too" begin end
@testitem "still found" begin end
