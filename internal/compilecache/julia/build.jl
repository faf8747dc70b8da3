# Precompiles the module ARGS[1], whose source is beside this file, into a depot that is there too.

pushfirst!(DEPOT_PATH, joinpath(@__DIR__, "depot"))
result = Base.compilecache(Base.PkgId(ARGS[1]), joinpath(@__DIR__, ARGS[1] * ".jl"))
result isa Exception && throw(result)
