"""
    run_case(f, name, file, line)

Call `f()` and report it as a case of the current job, with its own status, failures, output and duration.
An exception makes the case errored, and the job goes on. Cases may nest. Only the job's own task may call this.

The worker is imported into `Main`, so a job's code reaches it like this:

    Main.JLCIWorker.run_case("sums", @__FILE__, @__LINE__) do
        @test 1 + 1 == 2
    end
"""
function run_case(@nospecialize(f::Function), name::AbstractString, file::AbstractString, line::Integer)
    outer = CURRENT_ATTEMPT[]
    (outer !== nothing && outer.task === current_task()) || error("run_case must be called from the task that runs the job")
    send_case_boundary(outer.worker, Protocol.CaseStarted(name=name, file=file, line=line))
    # A closure that captured `f` itself would be compiled again for each case.
    boxed_f = Ref{Function}(f)
    outcome = try
        run_attempt(outer.worker, String(name), outer.failfast) do attempt::Attempt
            attempt.statement, attempt.evaluated = outer.statement, outer.evaluated
            boxed_f[]()
            return nothing
        end
    finally
        CURRENT_ATTEMPT[] = outer
    end
    send_case_boundary(outer.worker, Protocol.CaseFinished(outcome=outcome))
    return nothing
end

"Send `message`, and wait until jlci has taken the output that came before it."
function send_case_boundary(worker::Worker, @nospecialize(message::Any))
    Libc.flush_cstdio()
    isopen(worker.output) && flush(worker.output)
    send(worker.channel, message)
    receive(worker.channel) isa Protocol.Resume || error("jlci did not answer a case's message")
    return nothing
end
