# A module is evaluated once in each test process, and shared by the items that name it.
@testmodule Landmarks begin
    const YEARS = [1066 => "MLXVI", 1492 => "MCDXCII", 1999 => "MCMXCIX", 2012 => "MMXII"]
end

# A snippet is evaluated anew inside each item that names it.
@testsnippet Sample begin
    using Random
    numbers = rand(MersenneTwister(1), 1:3999, 100)
end
