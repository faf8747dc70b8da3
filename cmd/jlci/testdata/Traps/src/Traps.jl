module Traps

increment(x) = x + 1

scratch(name) = joinpath(ENV["SCRATCH"], name)

const CALLBACKS = Function[]

end
