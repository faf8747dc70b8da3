@testmodule Drawn begin
    const number = rand()
end

@testitem "draws" setup=[Drawn] begin
    println("drew ", rand(), " and ", Drawn.number)
    @test false
end
