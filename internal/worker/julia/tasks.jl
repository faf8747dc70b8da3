# Failures in other tasks. Before Julia 1.13 a task has no test set, so its failures count only if it is waited for.
# From 1.13 it has the test set that it was started in, but the worker may already have read that set when the task fails.

const UNCOUNTED_WARNING = "a test failed in a task where it is not counted; wait for the task, as @sync does"

struct TaskFailure
    set::Any
    result::Any
end

"The failures that no attempt has counted yet."
const TASK_FAILURES = TaskFailure[]
const TASK_FAILURES_LOCK = Threads.SpinLock()

function note_failure_in_task(@nospecialize(set::Any), @nospecialize(result::Any))
    lock(TASK_FAILURES_LOCK)
    length(TASK_FAILURES) < MAX_FAILURES && push!(TASK_FAILURES, TaskFailure(set, result))
    unlock(TASK_FAILURES_LOCK)
    return nothing
end

"Forget the failures that an attempt has counted, in one of its test sets or as the exception of a task that it waited for."
function forget_counted_failures(tally::Tally, exception::Union{Failure,Nothing})
    waited = exception !== nothing && is_from_failed_test(exception) || any(is_from_failed_test, tally.failures)
    lock(TASK_FAILURES_LOCK)
    filter!(failure -> !waited && !was_counted(failure, tally), TASK_FAILURES)
    unlock(TASK_FAILURES_LOCK)
    return nothing
end

# Test prints a failure before it stores it, and the item may end in between.
was_counted(failure::TaskFailure, tally::Tally) = haskey(tally.visited, failure.set) && total(tally) > 0

is_from_failed_test(failure::Failure) =
    occursin("There was an error during testing", failure.text) || occursin("Some tests did not pass", failure.text)

"Queue a warning for each uncounted failure. After an item, one that came too late for its test set is a failure, as under `Pkg.test`."
function report_task_failures(worker::Worker, after_item::Bool)
    lock(TASK_FAILURES_LOCK)
    failures = copy(TASK_FAILURES)
    empty!(TASK_FAILURES)
    unlock(TASK_FAILURES_LOCK)
    for failure in failures
        place = source_of(failure.result)
        if after_item && failure.set isa Test.DefaultTestSet && haskey(SETS_ALREADY_READ, failure.set)
            queue_failure(worker.channel, describe(worker, failure.result, Origin(place, ""), ""))
        else
            queue_warning(worker.channel, UNCOUNTED_WARNING, place)
        end
    end
    return nothing
end
