"The outermost test set. It keeps the one inside from printing a summary and throwing when it ends."
struct RootTestSet <: Test.AbstractTestSet end

RootTestSet(::AbstractString; options...) = RootTestSet()
Test.record(::RootTestSet, @nospecialize(result::Any)) = result
Test.finish(root::RootTestSet) = root

"Call `body` in an ordinary test set, whose type and options nested ones inherit."
@infer_once function in_test_set(@nospecialize(body::Function), name::String, failfast::Bool)
    Test.@testset RootTestSet "jlci" begin
        default = Test.DefaultTestSet
        @static if HAS_FAILFAST
            # From Julia 1.13, `false` would overrule JULIA_TEST_FAILFAST.
            Test.@testset default "$name" failfast = (failfast ? true : nothing) begin
                body()
            end
        else
            Test.@testset default "$name" begin
                body()
            end
        end
    end
    return nothing
end

"""
Call `body(attempt)` and queue its failures. Return its outcome, whose status
is `skipped` if `body` returned `:skip`.
"""
@infer_once function run_attempt(@nospecialize(body::Function), worker::Worker, name::String, failfast::Bool)
    attempt = CURRENT_ATTEMPT[] = Attempt(worker, failfast)
    value, exception, stopped_early = Ref{Any}(nothing), Ref{Union{Failure,Nothing}}(nothing), Ref(false)
    # A closure that captured `body` itself would be compiled again for each type of it.
    boxed_body = Ref{Function}(body)
    before, started = counters(), time_ns()
    in_test_set(name, failfast) do
        attempt.set = Test.get_testset()
        try
            value[] = boxed_body[](attempt)
        catch err
            stopped_early[] = is_failfast(err)
            if !stopped_early[]
                text = printed_text(showerror, err, catch_backtrace())
                exception[] = Failure(true, with_hint(text, worker), Origin(attempt.statement, ""), "", statement_is_macro(attempt))
            end
            finish_open_test_sets(attempt.set)
        end
    end
    cost = cost_since(before, started)
    CURRENT_ATTEMPT[] = nothing

    tally = tally_of(attempt)
    report(tally)
    if stopped_early[] && total(tally) == 0
        text = "failfast stopped the item at a failure that a test set then discarded, so the rest of it did not run"
        exception[] = Failure(true, text, Origin(attempt.statement, ""), "", false)
    end
    exception[] === nothing || queue_failure(worker.channel, exception[])
    isempty(TASK_FAILURES) || call_dynamically(forget_counted_failures, tally, exception[])
    status = tally.error_count > 0 || exception[] !== nothing ? "errored" :
        tally.failure_count > 0 ? "failed" :
        value[] === :skip ? "skipped" : "passed"
    counts = Protocol.Counts(passed=tally.pass_count, failed=tally.failure_count, broken=tally.broken_count,
        errored=tally.error_count + (exception[] !== nothing))
    return Protocol.Outcome(status=status, unsent_failures=max(0, total(tally) - MAX_FAILURES), counts=counts, cost=cost)
end

function cost_since(before::NamedTuple, started::UInt64)
    elapsed, after = time_ns() - started, counters()
    return Protocol.Cost(elapsed=elapsed % Int64,
        allocated_bytes=after.allocated_bytes - before.allocated_bytes, allocations=after.allocations - before.allocations,
        gc_time=after.gc_time - before.gc_time,
        compile_time=MEASURES_COMPILATION ? after.compile_time - before.compile_time : nothing,
        recompile_time=MEASURES_COMPILATION ? after.recompile_time - before.recompile_time : nothing)
end

"Undo any redirection and flush the output. Return whether the next item could still print."
function restore_output(worker::Worker)
    Libc.flush_cstdio()
    isopen(worker.output) || return false
    stdout === worker.output || redirect_stdout(worker.output)
    stderr === worker.output || redirect_stderr(worker.output)
    flush(worker.output)
    return true
end

"On SIGTERM Julia prints only the running task's backtrace. Print the item's too, if its task is waiting."
function print_waiting_backtrace()
    attempt = CURRENT_ATTEMPT[]
    attempt === nothing || attempt.task === current_task() || print_backtrace(attempt.task)
    return nothing
end
