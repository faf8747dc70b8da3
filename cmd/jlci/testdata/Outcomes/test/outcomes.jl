# Each item's name starts with the status that it must get.

@testitem "passed: assertions" begin
    @test Outcomes.increment(1) == 2
    @test T(1).value == 1
end
@testitem "passed: no test" begin end
@testitem "passed: only broken" begin
    @test_broken false
    @test_skip false
end
@testitem "passed: setups" setup=[Shared, OtherForm, Counter] begin
    counter[1] += 1
    @test (answer, Shared.answer, OtherForm.value, counter) == (42, 42, 3, [1])
end
@testitem "passed: a module once, a snippet each time" setup=[Shared, Counter] begin
    @test ENV["SHARED_EVALUATIONS"] == "x"
    @test counter == [0]
end
@testitem "passed: no default imports" default_imports=false begin
    isdefined(@__MODULE__, :Outcomes) && error("the package was imported")
    isdefined(@__MODULE__, Symbol("@test")) && error("Test was imported")
end
@testitem "passed: leaves a mess" begin
    leftover = 1
    cd("/")
    empty!(LOAD_PATH)
    redirect_stdout(open(tempname(), "w"))
end
@testitem "passed: finds no mess" begin
    include("helper.jl")
    using LinearAlgebra
    @test from_helper() == 7
    @test pwd() == @__DIR__
    @test !isdefined(@__MODULE__, :leftover)
    @test (@__LINE__) == 36
    @test !startswith(Base.active_project(), dirname(@__DIR__))
    @test pathof(Outcomes) == joinpath(dirname(@__DIR__), "src", "Outcomes.jl")
    println("from Julia")
    display(4242)
    Sys.isunix() && ccall(:puts, Cint, (Cstring,), "from C")
    Sys.isunix() && run(`echo from a child`)
end
@testitem "passed: standard input is empty" begin
    @test isempty(read(stdin))
end
@testitem "passed: skip is false" skip=(1 > 2) begin end
@testitem "passed: a test set of the user's own discards a failure" setup=[DiscardedFailure] begin end
@testitem "passed: an unreadable test set" begin
    struct Opaque <: Test.AbstractTestSet
        description::String
    end
    Test.record(::Opaque, _) = nothing
    Test.finish(set::Opaque) = Test.record(Test.get_testset(), set)
    @testset Opaque "a" begin end
end

@testitem "skipped: literally" skip=true begin
    error("ran")
end
@testitem "skipped: by a condition" skip=(VERSION >= v"1") setup=[Exploding] begin end
@testitem "skipped: by a quoted condition" skip=:(1 < 2) begin
    error("ran")
end

@testitem "failed: a comparison" begin
    @test Outcomes.increment(1) == 3
end
@testitem "failed: nested" begin
    @testset "outer" begin
        @testset "inner" begin
            @test [1, 2] == [1, 3]
        end
    end
end
@testitem "failed: in a test set of the user's own" begin
    struct Own <: Test.AbstractTestSet
        description::String
        results::Vector{Any}
    end
    Own(description; options...) = Own(description, [])
    Test.record(set::Own, result) = push!(set.results, result)
    Test.finish(set::Own) = Test.record(Test.get_testset(), set)
    @testset Own "mine" begin
        @test false
    end
end
@testitem "failed: in a test set that wraps another" begin
    struct Wrapper <: Test.AbstractTestSet
        parent::Test.AbstractTestSet
        inner::Test.DefaultTestSet
    end
    Wrapper(description::String) = Wrapper(Test.get_testset(), Test.DefaultTestSet(description))
    Test.record(set::Wrapper, result) = Test.record(set.inner, result)
    Test.finish(set::Wrapper) = Test.record(set.parent, set)
    @testset Wrapper "mine" begin
        @test false
    end
end
@testitem "failed: fast, after a discarded failure" failfast=true setup=[DiscardedFailure] begin
    @test 5 == 6
end
@testitem "failed: into a test set that was read before" setup=[Shared, DiscardedFailure] begin
    # A task that a setup module started does this by itself from Julia 1.13 on.
    Test.record(Shared.own_test_set, discarded.results[1])
end
@testitem "failed: in a task that has the item's test set" setup=[DiscardedFailure] begin
    # From Julia 1.13 every task has it. This one runs only once the item is over.
    let set = Test.get_testset(), failure = discarded.results[1]
        @async Test.record(set, failure)
    end
end
@testitem "failed: an array type with its own show" begin
    struct Pairing <: AbstractVector{Int}
        first::Int
    end
    Base.size(::Pairing) = (2,)
    Base.getindex(p::Pairing, i::Int) = p.first + i
    Base.show(io::IO, p::Pairing) = print(io, "<pairing ", p.first, ">")
    @test Pairing(1) == Pairing(2)
end
@testitem "failed: no warning" begin
    @test_warn "zz" 1 + 1
    @testset "a" begin
        @test_warn "yy" 1 + 1
    end
end
@testitem "failed: not deprecated" begin
    @test_deprecated Outcomes.increment(1)
end
@testitem "failed: fast" failfast=true begin
    @test 1 == 2
    @test 3 == 4
end
@testitem "failed: a thousand times" begin
    for i in 1:1000
        @test i < 0
    end
end

@testitem "errored: after a pass" begin
    @test true
    nope + 1
end
@testitem "errored: after a failure" begin
    @test 1 == 2
    error("later")
end
@testitem "errored: inside a test" begin
    @test Outcomes.explode(2) == 1
end
@testitem "errored: in the package" begin
    Outcomes.explode(1)
end
@testitem "errored: after a semicolon" begin
    a = 1; b = 2

    # Neither the blank line nor this one is the place.
    c = 3; error("joined")
end

@testitem "errored: under a macro" begin
    @elapsed error("timed")
end
@testitem "errored: syntax" begin
    x = 1 +* 2
end
@testitem "errored: an unexpected pass" begin
    @test_broken true
end
@testitem "errored: an interrupt of its own" begin
    @testset "a" begin
        throw(InterruptException())
    end
end
@testitem "errored: bytes" begin
    write(stdout, UInt8[0x61, 0xff, 0xfe, 0x00, 0xc3])
    error(String(UInt8[0x61, 0xff, 0xfe, 0x00, 0xc3]))
end
@testitem "errored: hard scope" begin
    n = 0
    for i in 1:3
        n += i
    end
end
@testitem "errored: skip is no Bool" skip=(1 + 1) begin end
@testitem "errored: a failed setup" setup=[Exploding] begin end
@testitem "errored: the same failed setup" setup=[Exploding] begin end
@testitem "errored: a missing setup" setup=[Nope] begin end

@testitem "timeout: a loop" timeout=3 begin
    println("looping")
    @test 1 == 2
    while true end
end
@testitem "crash: exit" begin
    exit(0)
end
@testitem "crash: abort" timeout=600 begin
    println("mark")
    @test 1 == 2
    ccall(:abort, Cvoid, ())
end
@testitem "passed: after it all" setup=[Shared] begin
    @test answer == 42
end
