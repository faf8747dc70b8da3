@testitem "reports its settings" begin
    facts = (
        threads=Threads.nthreads(), bounds=Base.JLOptions().check_bounds, init=isdefined(Main, :INITIALISED),
        given=get(ENV, "GIVEN", nothing), removed=get(ENV, "REMOVED", nothing), project=get(ENV, "JULIA_PROJECT", nothing),
    )
    println(facts)
    @debug "at debug level"
    @info "at info level"
end
@testitem "calls something deprecated" begin
    Faults.outdated(1)
end
@testitem "stops a test set at its first failure" begin
    @testset "a" failfast=true begin
        @test 1 == 2
        @test 3 == 4
    end
end
@testitem "has a test set that only counts" begin
    mutable struct Counting <: Test.AbstractTestSet
        failures::Int
    end
    Counting(::String) = Counting(0)
    Test.record(set::Counting, result) = set.failures += result isa Test.Fail
    Test.finish(set::Counting) = Test.record(Test.get_testset(), set)
    Test.get_test_counts(set::Counting) = Test.TestCounts(true, 0, set.failures, 0, 0, 0, 0, 0, 0, "")
    @testset Counting "a" begin
        @test false
    end
end
@testitem "is stopped by a failure that is discarded" begin
    using Test: DefaultTestSet
    struct Discarding <: Test.AbstractTestSet end
    Discarding(::String) = Discarding()
    Test.record(::Discarding, _) = nothing
    Test.finish(set::Discarding) = set
    @testset Discarding "outer" begin
        @testset DefaultTestSet "inner" failfast=true begin
            @test false
        end
    end
end
@testitem "overwrites a method" begin
    twice() = 1
    twice() = 2
end
