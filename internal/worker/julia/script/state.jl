"A test set that jlci has seen start."
mutable struct SeenSet
    id::Int
    set::Any
    "Where its results are: in itself, or in the `DefaultTestSet` that it wraps."
    holder::Any
    task::Task
    "All that were seen under its outermost set, that one first."
    family::Vector{SeenSet}
    "Whether `Test` is expected to count its tests, because it and the sets around it are of the usual kind."
    is_ordinary::Bool
    "Whether nothing can catch the exception that a failure in it leads to."
    is_uncaught::Bool
    "Whether `@testset` started it."
    is_from_macro::Bool
    started::UInt64
    "How often its own task has entered it again, and not left."
    reentries::Int
    "How many exceptions were being handled when it started."
    exception_count::Int
    "Whether its body has thrown an exception that it is yet to record."
    is_unwinding::Bool
    "Its first failures as they were when they happened, by index in its results."
    failures::Union{Dict{Int,Failure},Nothing}
    "What jlci was told when it ended."
    counts::Protocol.Counts
end

"The script in progress."
mutable struct Script
    "Its `statement` is the innermost top-level statement that jlci evaluates."
    attempt::Attempt
    request::Protocol.RunScript
    "The pipe that the script prints to, unless it redirects its output."
    output::IO
    "Guards the rest, and the order of messages, since tests may run in any thread."
    lock::ReentrantLock
    open_sets::Vector{SeenSet}
    last_id::Int
    "The task in which `@testset` is about to start a set, and the place of that."
    starting_task::Union{Task,Nothing}
    starting_place::LineNumberNode
    "Whether the script's task is in a `@testset` that nothing but jlci encloses."
    is_uncaught::Bool
    "The id of the statement's latest failure that is thrown as an exception, or 0."
    last_failure::Int
    "Whether an outermost set has ended since the output was last marked, so that its summary follows."
    prints_summary::Bool
    has_ended::Bool
    "The tests outside any set that jlci has not been told of, and their file."
    loose_counts::Protocol.Counts
    loose_file::String
    "When jlci was last told of anything outside the sets."
    loose_since::UInt64
    "The open set of which jlci has said that all inside it runs."
    whole_set::Union{SeenSet,Nothing}
end

const NO_TESTS = Protocol.Counts(passed=0, failed=0, errored=0, broken=0)

Script(worker::Worker, request::Protocol.RunScript) =
    Script(Attempt(worker, request.failfast), request, without_context(worker.output), ReentrantLock(), SeenSet[], 0, nothing, NOWHERE, false, 0, false, false, NO_TESTS, "", time_ns(), nothing)

const SCRIPT = Ref{Union{Script,Nothing}}(nothing)

next_id(script::Script) = (script.last_id += 1)

is_script_task(script::Script) = current_task() === script.attempt.task

"Run `body` while no other task can change `script` or send a message. Before Julia 1.3 only the first thread can, and the others skip it."
macro locked(script::Symbol, body::Expr)
    return quote
        if $(VERSION >= v"1.3") || Threads.threadid() == 1
            lock($(esc(script)).lock)
            try
                $(esc(body))
            finally
                unlock($(esc(script)).lock)
            end
        end
    end
end

"Mark where the output stands, so that jlci can tell whose it is. Return whether that was possible."
function mark_output(script::Script)
    output = script.output
    Libc.flush_cstdio()
    output isa Base.PipeEndpoint && isopen(output) || return false
    write_without_yielding(output, script.request.marker)
    return true
end

queue(script::Script, @nospecialize(message::Any)) = queue(script.attempt.worker.channel, message)

"Send `message` after those that are queued. No other task gets to run, as none would without jlci."
function send(script::Script, @nospecialize(message::Any))
    channel = script.attempt.worker.channel
    queue(channel, message)
    write_without_yielding(channel.responses, String(take!(channel.queued)))
    return nothing
end
