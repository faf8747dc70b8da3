# Tests outside any test set. They are reported by file.

function current_file(script::Script)
    path = source_path()
    return path isa String ? path : file_of(script.attempt.statement)
end

"Before Julia 1.13 a task has no test set, so `Test` does not count its tests in the set that it was started from."
is_lost_in_task(script::Script) = !is_script_task(script) && !isempty(script.open_sets)

@noinline function count_loose_test(script::Script, is_broken::Bool)
    @locked script begin
        is_lost_in_task(script) && return nothing
        file = current_file(script)
        file == script.loose_file || send_loose_tests(script)
        counts = script.loose_counts
        script.loose_file = file
        script.loose_counts = Protocol.Counts(counts.passed + !is_broken, 0, 0, counts.broken + is_broken)
    end
    return nothing
end

"Send the tests that have passed since the last call, if there are any."
function send_loose_tests(script::Script)
    script.loose_counts == NO_TESTS || send_loose(script, script.loose_file, script.loose_counts, nothing)
    script.loose_counts = NO_TESTS
    return nothing
end

"Send a failed test, which counts only if the script does not catch its exception."
@infer_once function send_loose_failure(script::Script, @nospecialize(result::Any))
    send_loose_tests(script)
    is_error = result isa Test.Error
    counts = is_lost_in_task(script) ? NO_TESTS : Protocol.Counts(0, !is_error, is_error, 0)
    id = send_loose(script, current_file(script), counts, describe(script.attempt.worker, result, origin_of(script.attempt, result), ""))
    is_script_task(script) && (script.last_failure = id)
    return true
end

"Send what happened in `file` outside any set, and return the id that it has."
function send_loose(script::Script, file::String, counts::Protocol.Counts, failure::Union{Failure,Nothing})
    id, statement, now = next_id(script), script.attempt.statement, time_ns()
    failure === nothing || queue_failure(script.attempt.worker.channel, failure, false, id)
    is_outside_sets = isempty(script.open_sets)
    send(script, Protocol.LooseTests(set=id, file=file, line=file == file_of(statement) ? statement.line : 1, counts=counts,
        elapsed=is_outside_sets ? (now - script.loose_since) % Int64 : 0, is_in_task=!is_script_task(script), is_marked=is_outside_sets && mark_output(script)))
    script.loose_since = now
    return id
end
