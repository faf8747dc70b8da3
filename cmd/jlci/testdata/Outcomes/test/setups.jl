@testmodule Shared begin
    import Test
    export answer
    const own_test_set = Test.get_testset()
    const answer = 42
    const evaluations = get(ENV, "SHARED_EVALUATIONS", "") * "x"
    ENV["SHARED_EVALUATIONS"] = evaluations
end

@testsetup module OtherForm
    const value = 3
end

@testsnippet Counter begin
    counter = [0]
end

@testmodule Exploding begin
    error("setup exploded")
end

@testsnippet DiscardedFailure begin
    using Test: DefaultTestSet
    struct Discarding <: Test.AbstractTestSet
        description::String
    end
    Test.record(::Discarding, _) = nothing
    Test.finish(set::Discarding) = set
    inner = []
    @testset Discarding "outer" begin
        push!(inner, @testset DefaultTestSet "inner" begin
            @test "discarded" == ""
        end)
    end
    discarded = inner[1]
end
