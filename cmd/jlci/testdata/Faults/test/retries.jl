@testitem "times out once" timeout=3 retries=1 begin
    Faults.first_time("timeout") && sleep(600)
end
@testitem "always fails" retries=2 begin
    print(rand())
    @test false
end
@testitem "fails once" begin
    @test !Faults.first_time("failure")
end
