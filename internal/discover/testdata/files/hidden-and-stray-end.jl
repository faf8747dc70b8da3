x = `a
@testitem "hidden" begin
    y = `b
end
