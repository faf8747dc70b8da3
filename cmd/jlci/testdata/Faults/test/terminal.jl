@testitem "asks" timeout=0.01 begin
    @test stdin isa Base.TTY && stdout isa Base.TTY
    @test Base.active_repl.t.in_stream === stdin
    @test LOAD_PATH[end] == "@v#.#"
    print("Which number? ")
    @test readline() == "42"
    print("Any more? ")
    @test readline() == ""
end
@testitem "fails" begin
    print("Which word? ")
    @test readline() == "right"
end
@testitem "catches Ctrl-C" begin
    # The signal is to find a task that has finished. The first one only compiles its code.
    start_task() = @async nothing
    wait(start_task())
    @test_throws InterruptException (println("Sleeping once"); start_task(); sleep(1000))
end
@testitem "is interrupted" begin
    println("Sleeping twice")
    sleep(1000)
end
@testitem "never starts" begin end
@testitem "hangs at a prompt" begin
    Base.active_repl.t |> terminal -> parentmodule(typeof(terminal)).raw!(terminal, true)
    child = run(`sleep 1000`; wait=false)
    Faults.note_process("child", getpid(child))
    Faults.note_process("jlci", ccall(:getppid, Cint, ()))
    Faults.note_process("julia", getpid())
    while true end
end
