# Each item's name starts with the status that it must get. A comment marks each line that a test looks for.

@testitem "passed: a failure in a task" begin
    @async @test 1 == 2 # warning: not counted
    sleep(0.5)
end
@testitem "passed: failures of other kinds in tasks" begin
    function ignore_failure(body)
        task = @async body()
        while !istaskdone(task)
            sleep(0.01)
        end
    end
    ignore_failure() do
        @testset "in a task" begin
            @test 3 == 4 # warning: not counted
        end
    end
    ignore_failure() do
        @test error("thrown") # warning: not counted
    end
    ignore_failure() do
        @test_logs (:info, "never") 1 # warning: not counted
    end
end
@testitem "errored: a failure in a task that is waited for" begin
    @sync @async @test 5 == 6
end
@testitem "passed: a failure in a task that outlives its item" begin
    @async begin
        while !isfile(Traps.scratch("go"))
            sleep(0.01)
        end
        try
            @test 7 == 8 # warning: not counted
        finally
            touch(Traps.scratch("gone"))
        end
    end
end
@testitem "passed: lets that task fail" begin
    touch(Traps.scratch("go"))
    while !isfile(Traps.scratch("gone"))
        sleep(0.01)
    end
end

@testitem "passed: an atexit hook" begin
    d = mktempdir()
    atexit(() -> (rm(d); touch(Traps.scratch("hook"))))
    @test isdir(d)
end
@testitem "passed: a callback" begin
    kept = "kept"
    push!(Traps.CALLBACKS, () -> kept)
end
@testitem "passed: calls it later" begin
    @test Traps.CALLBACKS[1]() == "kept"
end
@testitem "passed: a function names large data" begin
    data = Dict(:a => [zeros(UInt8, 10^7) for _ in 1:2])
    foreach(key -> length(data[key]), [:a])
    push!(Traps.CALLBACKS, let mod = @__MODULE__
        () -> mod.data
    end)
end
@testitem "passed: finds that data freed" begin
    @test Traps.CALLBACKS[end]() === nothing
end
@testitem "passed: a failure at exit" begin
    atexit(() -> @test 9 == 10) # warning: not counted
end

@testitem "failed: in a helper" begin
    check(x) = @test x == 2 # helper
    check(2)
    check(1) # caller
end
@testitem "failed: in a helper, from a test set" begin
    function check(x)
        @test x == 2 # helper
    end
    @testset "outer" begin
        check(2)
        check(1) # caller
    end
end
@testitem "failed: in an included helper, from a loop" begin
    include("helpers.jl")
    for i in 1:2
        y = i
        included_check(y) # caller
    end
end
@testitem "errored: in a helper" begin
    check(x) = @test Traps.increment(x) == 2 # helper
    check("a") # caller
end
@testitem "failed: logs in a helper" begin
    check(x) = @test_logs (:info, "never") x # helper
    check(1) # caller
end

@testitem "failed: after return" begin
    if true
        return # warning: skip=
    end
    @test false
end
@testitem "passed: after a return that is not taken" begin
    false && return # warning: skip=
    @test true
end
@testsnippet Returns begin
    Sys.isunix() && return # warning: skip=
end
@testitem "failed: after a snippet's return" setup=[Returns] begin
    @test false
end
@testitem "passed: returns that do what they say" begin
    f() = (return 1)
    g = function ()
        return 2
    end
    map(x -> (return x), [1])
    foreach([1]) do x
        return x
    end
    @test f() + g() == 3
    return
end

@testitem "errored: everywhere" begin
    using Distributed
    @everywhere everywhere_g() = 1
    @test everywhere_g() == 1
end
@testitem "errored: everywhere, outside a test" begin
    using Distributed
    @everywhere everywhere_x = 1
    everywhere_x + 1
end
@testitem "errored: defined nowhere" begin
    @test nowhere_g() == 1
    f(known) = (known && (count = 1); count)
    @test f(false) == 1
end

@testitem "passed: changes the process" begin
    using Logging
    push!(Traps.CALLBACKS, let depots = copy(DEPOT_PATH), logger = global_logger()
        () -> (depots, logger)
    end)
    pushfirst!(DEPOT_PATH, mktempdir())
    push!(ARGS, "extra")
    global_logger(NullLogger())
    disable_logging(Logging.Error)
    GC.enable(false)
    close(stdin)
end
@testitem "passed: finds it as it was" begin
    using Logging
    @test (DEPOT_PATH, global_logger()) == Traps.CALLBACKS[end]()
    @test isempty(ARGS)
    @test_logs (:info, "heard") @info "heard"
    @test GC.enable(true)
    @test isopen(stdin) && isempty(read(stdin))
    redirect_stdin(open(@__FILE__))
end
@testitem "passed: finds no input" begin
    @test isempty(read(stdin))
end

@testitem "failed: the literal on the left" begin
    @test 3 == Traps.increment(1)
end
