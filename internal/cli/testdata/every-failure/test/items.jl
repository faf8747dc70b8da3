@testitem "passes" begin
    @test EveryFailure.double(1) == 2
end

@testitem "unequal" begin
    @test EveryFailure.double(1) == 3
end

@testitem "differs by version" begin
    @test Int(VERSION.minor) == -1
end

@testitem "two on one line" begin
    @test 1 > 2; @test isapprox(1.0, 2.0; atol=0.1)
end

@testitem "closure" begin
    @testset "inner" begin
        @test all(x -> x > 1, [1, 2])
    end
end

@testitem "wrong exception" begin
    @test_throws ArgumentError EveryFailure.refuse(1)
end

@testitem "unexpected pass" begin
    @test_broken true
end

@testitem "not a boolean" begin
    @test 1
end

@testitem "no warning" begin
    @test_warn "zz" 1 + 1
end

@testitem "throws in a test" begin
    @test EveryFailure.refuse(2) == 1
end

@testitem "throws" begin
    EveryFailure.refuse(3)
end

@testitem "undefined" begin
    nope + 1
end

@testitem "no method" begin
    struct Local end
    EveryFailure.double(Local(), x -> x, [1.0])
end

@testitem "out of bounds" begin
    [1, 2, 3][4]
end

@testitem "standard errors" begin
    @test sqrt(-1.0) == 1
    @test Int(1.5) == 1
    @test Dict(:a => 1)[:b] == 1
    @test (1 => 2).third == 1
    @test ("a"::Int) == 1
    @test parse(Int, "x") == 1
end

@testmodule Broken begin
    error("no database")
end

@testitem "needs setup" setup=[Broken] begin
end

@testitem "needs setup too" setup=[Broken] begin
end

@testitem "crashes" begin
    exit(3)
end

@testitem "hangs" timeout=2 begin
    sleep(600)
end
