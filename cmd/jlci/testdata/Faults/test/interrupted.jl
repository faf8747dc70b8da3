@testitem "finishes" begin end
@testitem "hangs" begin
    Faults.note_process("julia", getpid())
    while true end
end
@testitem "never starts" begin end
