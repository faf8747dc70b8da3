# A worker runs this with --load. The module has no name in Main, so tests cannot see it.
Base.include(Module(:JLCICoverage), joinpath(@__DIR__, "watch.jl"))
