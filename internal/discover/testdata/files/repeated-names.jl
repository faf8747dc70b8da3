@testitem "a" begin 1 end
@testitem "a" begin 2 end
@testitem "b#1" begin 3 end
@testitem "b" begin 4 end
@testitem "b" begin 5 end
@testmodule M begin 1 end
@testsnippet M begin 2 end
