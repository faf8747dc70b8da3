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
