@test item "split" begin
    @test false
end
@test​item "zero-width space" begin
    @test false
end
@testitem​ "after" begin
    @test false
end
​@testitem "before" begin
    @test false
end
@⁠testitem "word joiner" begin
    @test false
end
＠testitem "full-width at sign" begin
    @test false
end
﹫testitem "small at sign" begin
    @test false
end
@ｔｅｓｔｉｔｅｍ "full-width letters" begin
    @test false
end
@tеstіtеm "Cyrillic" begin
    @test false
end
@test­item "soft hyphen" begin
    @test false
end
@test item "no-break space" begin
    @test false
end
@testitem️ "variation selector" begin
    @test false
end
@  testitem "two spaces" begin
    @test false
end
@@testitem "two at signs" begin
    @test false
end
@test-item "hyphen" begin
    @test false
end
@test.item "dot" begin
    @test false
end
testitem "no at sign" begin
    @test false
end
test item "neither" begin
    @test false
end
＠testmodule A begin
    @test false
end
@test snippet B begin
    @test false
end
testsnippet C begin
    @test false
end
@test​module D begin
    @test false
end
@test setup module E
end
@testitem "Julia takes a no-break space for a space" begin end
test_item("a call")
testitem = "a name"
f(item, setup) = begin
    @test item("a call")
    @test setup in x
end
