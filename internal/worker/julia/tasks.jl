# Failures in other tasks. Before Julia 1.13 a task has no test set, so its failures count only if it is waited for.

const UNCOUNTED_WARNING = "a test failed in a task where it is not counted, here or by `Pkg.test`; wait for the task, as with `@sync`"

"The test set and place of each such failure that no attempt has counted yet."
const TASK_FAILURES = Pair{Any,LineNumberNode}[]
const TASK_FAILURES_LOCK = Threads.SpinLock()

function note_failure_in_task(@nospecialize(set::Any), place::LineNumberNode)
    lock(TASK_FAILURES_LOCK)
    length(TASK_FAILURES) < MAX_FAILURES && push!(TASK_FAILURES, Pair{Any,LineNumberNode}(set, place))
    unlock(TASK_FAILURES_LOCK)
    return nothing
end

"Forget the failures that an attempt has counted, in one of its test sets or as the exception of a task that it waited for."
function forget_counted_failures(tally::Tally, exception::Union{Failure,Nothing})
    isempty(TASK_FAILURES) && return nothing
    waited = exception !== nothing && is_from_failed_test(exception) || any(is_from_failed_test, tally.failures)
    lock(TASK_FAILURES_LOCK)
    filter!(failure -> !waited && !haskey(tally.visited, failure.first), TASK_FAILURES)
    unlock(TASK_FAILURES_LOCK)
    return nothing
end

is_from_failed_test(failure::Failure) =
    occursin("There was an error during testing", failure.text) || occursin("Some tests did not pass", failure.text)

function warn_of_uncounted_failures(channel::ControlChannel)
    isempty(TASK_FAILURES) && return nothing
    lock(TASK_FAILURES_LOCK)
    for (_, place) in TASK_FAILURES
        queue_warning(channel, UNCOUNTED_WARNING, place)
    end
    empty!(TASK_FAILURES)
    unlock(TASK_FAILURES_LOCK)
    return nothing
end
