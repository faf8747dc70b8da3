module Faults

export T

struct T
    value::Int
end

current(x) = x
@deprecate outdated(x) current(x)

"A file in the folder that the Go test watches."
scratch(name) = joinpath(ENV["SCRATCH"], name)

"Tell the Go test of a process that must not outlive the run."
note_process(name, pid) = mv(let draft = scratch(name * ".draft"); write(draft, string(pid)); draft end, scratch(name * ".pid"))

"Whether this is the first call with `name` in any process."
first_time(name) = !isfile(scratch(name)) && (touch(scratch(name)); true)

end
