@testitem "leaks a child" begin
    Faults.note_process("child", getpid(run(pipeline(`sleep 600`; stdout=stdout); wait=false)))
end
@testitem "closes its output" begin
    close(stdout)
end
@testitem "prints" begin
    println("still heard")
end
@testitem "never exits" begin
    atexit(() -> sleep(600))
end
