@testitem "addprocs" begin
    using Distributed
    id = only(addprocs(1))
    @everywhere using Faults
    @test remotecall_fetch(Faults.current, id, 5) == 5
    rmprocs(id)
end
@testitem "julia_cmd" begin
    @test read(`$(Base.julia_cmd()) -e 'using Faults; print(pathof(Faults))'`, String) == pathof(Faults)
end
