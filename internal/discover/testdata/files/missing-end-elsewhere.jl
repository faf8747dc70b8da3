module M
function helper()
    if x
    end

@testitem "after" begin end
