@testitem
@testitem begin end
@testitem "no body"
@testitem "body on the next line"
begin end
@testitem "only keywords" tags=[:a]
@testitem "not a block" @test true
@testitem "n = $n" begin end
@testitem name begin end
@testitem "bad \q" begin end
@testitem "unknown" tag=[:a] begin end
@testitem "repeated" tags=[:a] tags=[:b] begin end
@testitem "positional" [:a] begin end
@testitem "a comma" tags=[:a], setup=[B] begin end
@testitem "é" tags=["a"] begin end
@testitem "setup" setup=[:A] begin end
@testitem "imports" default_imports=1 begin end
@testitem "skip" skip="later" begin end
@testitem "retries" retries=1.5 begin end
@testitem "negative" retries=-1 begin end
@testitem "timeout" timeout=0 begin end
@testitem "computed" timeout=5*60 begin end
@testitem "failfast" failfast=yes begin end
@testmodule
@testmodule begin end
@testmodule "M" begin end
@testsnippet S
@testsnippet S tags=[:a] begin end
@testsetup M begin end
@testitem "still found" begin end
