# What generated scripts use to print what they do, so that their output alone says how many tests ran.
module Witness

using Test
export say, entered, leave, Default, Kept, Recorded, Wrapper

say(words...) = println("\nwitness ", join(words, " "))

const ENTERED = Dict{Any,Any}()

"Call this first in each test set."
function entered(name)
    ENTERED[current_task(), Test.get_testset_depth()] = Test.get_testset()
    say("entered", name)
    # So that a second process gets some of the sets.
    haskey(ENV, "WITNESS_PAUSE") && Libc.systemsleep(0.1)
end

"Exit, after printing the tests that Test would have summed up later."
function leave(code)
    for depth in 1:Test.get_testset_depth()
        say("tests", "pending", counts(ENTERED[current_task(), depth])...)
    end
    say("exit", code)
    exit(code)
end

# Julia 1.0 takes only a plain name as the type of a set.
const Default = Test.DefaultTestSet

abstract type Listing <: Test.AbstractTestSet end
Test.record(set::Listing, result) = (push!(set.results, result); result)

"A set that keeps its results to itself."
struct Kept <: Listing
    description::String
    results::Vector{Any}
end
Kept(name; options...) = Kept(name, [])

function Test.finish(set::Kept)
    Test.get_testset_depth() == 0 && say("summary", set.description, counts(set)...)
    return set
end

"A set that goes into its parent, where Test counts it from Julia 1.11. An outermost one throws if a test failed."
struct Recorded <: Listing
    description::String
    results::Vector{Any}
end
Recorded(name; options...) = Recorded(name, [])

function Test.finish(set::Recorded)
    Test.get_testset_depth() > 0 && return Test.record(Test.get_testset(), set)
    all = counts(set)
    say("summary", set.description, all...)
    all[2] + all[3] == 0 || throw(Test.TestSetException(all..., Union{Test.Fail,Test.Error}[]))
    return set
end

if isdefined(Test, :TestCounts)
    Test.get_test_counts(set::Recorded) = Test.TestCounts(true, sum_of(r -> r isa Test.Result, set)..., sum_of(r -> !(r isa Test.Result), set)..., "")
end

struct Wrapper <: Test.AbstractTestSet
    inner::Test.DefaultTestSet
end
Wrapper(name::String; options...) = Wrapper(Test.DefaultTestSet(name))
Test.record(set::Wrapper, result) = Test.record(set.inner, result)
Test.finish(set::Wrapper) = Test.finish(set.inner)

# The passed, failed, errored and broken tests.
counts(result::Test.Result) = Int[result isa Test.Pass, result isa Test.Fail, result isa Test.Error, result isa Test.Broken]
counts(set::Listing) = sum_of(r -> true, set)
counts(set::Wrapper) = counts(set.inner)

function counts(set::Test.DefaultTestSet)
    all = Test.get_test_counts(set)
    first_field = all isa Tuple ? 0 : 1
    return Int[getfield(all, first_field + index) + getfield(all, first_field + index + 4) for index in 1:4]
end

function sum_of(is_wanted, set::Listing)
    total = zeros(Int, 4)
    for result in set.results
        is_wanted(result) && (total += counts(result))
    end
    return total
end

end
