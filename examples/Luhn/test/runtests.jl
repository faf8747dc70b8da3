using Luhn, Test

@testset "Luhn" begin
    include("checkdigit.jl")
    include("verify.jl")
end
