@testitem "spins" timeout=5 begin
    Faults.note_process("julia", getpid())
    Faults.note_process("child", getpid(run(`sleep 600`; wait=false)))
    Sys.islinux() && Faults.note_process("detached", getpid(run(detach(`sleep 600`); wait=false)))
    while true end
end
@testitem "waits" timeout=3 begin
    @async nothing
    function wait_long()
        sleep(600)
    end
    wait_long()
end
