# Telling jlci of each test set as it starts and ends.

"Remember that `@testset` is about to start a set in this task. `place` is `NOWHERE` in code that was compiled without jlci."
function expect_set(script::Script, place::LineNumberNode)
    @locked script begin
        script.starting_task, script.starting_place = current_task(), place
    end
    return nothing
end

"The latest open set that is `set`, or `nothing`."
@infer_once function find_open(script::Script, @nospecialize(set::Any))
    for index in length(script.open_sets):-1:1
        seen = script.open_sets[index]
        (seen.set === set || seen.holder === set) && return seen
    end
    return nothing
end

"Call this just before `set` becomes the current test set."
@noinline @infer_once function set_starts(script::Script, @nospecialize(set::Any))
    is_context_set(set) && return nothing
    @locked script begin
        end_unwinding_sets(script)
        # A suite enters a set again to have a task's tests count in it. One without fields cannot be told from another.
        entered = nfields(set) == 0 ? nothing : find_open(script, set)
        if entered !== nothing
            entered.reentries += entered.task === current_task()
            return nothing
        end
        parent = find_open(script, enclosing_set())
        parent === nothing && send_loose_tests(script)
        is_from_macro = script.starting_task === current_task()
        place = is_from_macro ? script.starting_place : place_of_rebuilt(set)
        script.starting_task = nothing
        holder = set isa Test.DefaultTestSet ? set : holder_of(field -> find_open(script, field) !== nothing, set)
        is_ordinary = is_from_macro && holder isa Test.DefaultTestSet &&
            (parent === nothing || parent.is_ordinary && (set === holder || typeof(set) === typeof(parent.set)))
        is_uncaught = is_ordinary && (parent === nothing ? script.is_uncaught && is_script_task(script) : parent.is_uncaught)
        seen = SeenSet(next_id(script), set, holder, current_task(), parent === nothing ? SeenSet[] : parent.family,
            is_ordinary, is_uncaught, is_from_macro, time_ns(), 0, unwinding_exception_count(), false, nothing, NO_TESTS)
        push!(seen.family, seen)
        push!(script.open_sets, seen)
        if !in_package(script.attempt.worker, place.file)
            place = parent === nothing ? script.attempt.statement : NOWHERE
        end
        send(script, Protocol.SetStarted(seen.id, parent === nothing ? 0 : parent.id, description(holder), place === NOWHERE ? "" : file_of(place), place.line,
            is_ordinary, is_uncaught, !is_script_task(script), mark_output(script)))
    end
    return nothing
end

"Call this once `set` is no longer the current test set."
@noinline @infer_once function set_ends(script::Script, @nospecialize(set::Any))
    @locked script begin
        end_unwinding_sets(script)
        seen = find_open(script, set)
        (seen === nothing || seen.task !== current_task()) && return nothing
        seen.reentries > 0 && return (seen.reentries -= 1; nothing)
        seen.is_unwinding = unwinding_exception_count() > seen.exception_count
        seen.is_unwinding || end_set(script, seen, true)
    end
    return nothing
end

"From Julia 1.13 a set is left before it records its body's exception. By its task's next step it has done so."
function end_unwinding_sets(script::Script)
    SETS_ARE_SCOPED || return nothing
    for seen in reverse(script.open_sets)
        seen.is_unwinding && (seen.task === current_task() || istaskdone(seen.task)) && end_set(script, seen, true)
    end
    return nothing
end

function end_set(script::Script, seen::SeenSet, is_complete::Bool)
    elapsed = (time_ns() - seen.started) % Int64
    deleteat!(script.open_sets, findlast(other -> other === seen, script.open_sets)::Int)
    script.whole_set === seen && (script.whole_set = nothing)
    seen.counts = own_counts(seen.holder)::Protocol.Counts
    is_outermost = seen === seen.family[1]
    if is_outermost
        settle(script, seen, is_complete) && is_script_task(script) && (script.last_failure = seen.id)
        script.loose_since, script.prints_summary = time_ns(), true
    end
    has_failures(seen.counts) && queue_failures(script, seen.id, seen.holder, seen.failures)
    send(script, Protocol.SetEnded(seen.id, seen.counts, seen.is_from_macro ? elapsed : max(elapsed, recorded_time(seen.holder)), is_complete, mark_output(script)))
    if is_complete && script.request.failfast && seen.is_uncaught && has_failures(seen.counts)
        send(script, Protocol.TestsFailed(set=seen.family[1].id))
        exit(0)
    end
    return nothing
end

"Whether jlci shows a failure in place of Test. A script that has redirected its output may want to look at it."
shows_failures(script::Script) = is_script_task(script) && stdout === script.attempt.worker.output

"Record a failure as Test would, and tell jlci of it at once in case its set never ends."
@infer_once function record_in_script(script::Script, set::Test.DefaultTestSet, @nospecialize(result::Test.Result))
    is_shown_by_jlci = note_in_script(script, set, result) && shows_failures(script)
    try
        return is_shown_by_jlci ? record_silently(set, result) : record_and_print(set, result)
    finally
        @locked script end_unwinding_sets(script)
    end
end

"Send a failure that `set` is about to record. Return whether jlci is likely to report it."
@infer_once function note_in_script(script::Script, @nospecialize(set::Any), @nospecialize(result::Any))
    @locked script begin
        set isa Test.FallbackTestSet && return send_loose_failure(script, result)
        seen = find_open(script, set)
        (seen === nothing || !(seen.holder isa Test.DefaultTestSet)) && return false
        failures = seen.failures = something(seen.failures, Dict{Int,Failure}())
        if length(failures) < MAX_FAILURES
            failure = describe(script.attempt.worker, result, origin_of(script.attempt, result), "")
            failures[length(entries_of(seen.holder)::Vector{Any})+1] = failure
            send(script, failure_message(failure, true, seen.id))
        end
        return seen.is_ordinary
    end
    return false
end
