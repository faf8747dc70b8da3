# Running a package's test/runtests.jl as Pkg.test does, and telling jlci what it tests.

include("state.jl")
include("hooks.jl")
include("contents.jl")
include("sets.jl")
include("settle.jl")
include("loose.jl")
include("statements.jl")
include("part.jl")
include("item_runner.jl")
include("workload.jl")

"Run the script. The process then ends, since the script's `atexit` hooks and exit code are part of its verdict."
function run_script(worker::Worker, request::Protocol.RunScript)
    send(worker.channel, Protocol.Started())
    script = SCRIPT[] = Script(worker, request)
    forget_test_sets()
    watch_test_sets()
    request.is_part && add_include_hook(note_include)
    cd(dirname(request.file))
    evaluate_script(script, Main)
    return nothing
end

function evaluate_script(script::Script, mod::Module)
    Random.seed!(script.request.seed)
    before, started = counters(), time_ns()
    try
        run_file(script, mod, script.request.file, script.request.text)
    catch err
        err isa ScriptStopped || rethrow()
    end
    script.has_ended = true
    @locked script send(script, Protocol.ScriptEnded(cost=cost_since(before, started)))
    return nothing
end

"Send what the script leaves behind as its process exits."
function before_script_exits(script::Script)
    script.attempt.task === current_task() || istaskdone(script.attempt.task) || print_backtrace(script.attempt.task)
    @locked script begin
        end_unwinding_sets(script)
        for seen in reverse(script.open_sets)
            seen.is_unwinding = true
            end_set(script, seen, false)
        end
        send_loose_tests(script)
        # An `exit` in a `finally` or a `catch` comes before the failure has been dealt with.
        if script.last_failure != 0 && !script.has_ended && any(says_tests_failed, call_dynamically(handled_exceptions)::Vector{Any})
            send(script, Protocol.TestsFailed(set=script.last_failure))
        end
        statement = script.attempt.statement
        script.has_ended || send(script, Protocol.ScriptExits(file=file_of(statement), line=statement.line))
    end
    return nothing
end
