@testitem "leaves a task that spins" timeout=5 begin
    @test true
    @async while true end # warning: kept its worker from answering
end
@testitem "leaves a task that spins later" begin
    @async begin
        while !isfile(Traps.scratch("spin")) sleep(0.01) end; while true end # warning: runs again in a new worker
    end
end
@testitem "is held up by it" timeout=5 begin
    touch(Traps.scratch("spin"))
    sleep(0.5)
end
@testitem "spins in a task of its own" timeout=3 begin
    wait(@async while true end)
end
@testmodule Spinner begin
    start() = @async (while !isfile(ENV["SCRATCH"] * "/spin again") sleep(0.01) end; while true end) # warning: --isolate
end
@testitem "leaves a task of a setup" setup=[Spinner] begin
    Spinner.start()
end
@testitem "is held up by that" timeout=3 begin
    touch(Traps.scratch("spin again"))
    sleep(0.5)
end
