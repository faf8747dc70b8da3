@testitem "keeps the run going" begin
    while !isfile(Faults.scratch("exiting"))
        sleep(0.1)
    end
    sleep(3)
end
@testitem "leaves a timer" begin
    Timer(_ -> (touch(ENV["SCRATCH"] * "/exiting"); exit(3)), 1)
end
