# Showing at the prompt what a run would have sent to jlci.

const FRAME = r"^ *\[\d+\] .*\n?(?:^ +@ .*\n?)?"m
const FRAMES = Regex("(?m)(?:" * FRAME.pattern * ")+")
const EMPTY_TRACE = r"\s*Stacktrace:(?=$|\nin expression starting)"
# An item's earlier variables are in Main, which is no hint here.
const HINT_ABOUT_MAIN = r"\n`[^`]+` is defined in `Main`, where .*$"

"End a stack trace at the user's outermost statement."
function users_frames(trace::AbstractString)
    frames = String[found.match for found in eachmatch(FRAME, trace)]
    ours = findfirst(frame -> occursin("JLCIWorker", frame), frames)
    ours === nothing && return trace
    outermost = findlast(frame -> occursin("top-level scope", frame), frames[1:ours-1])
    return join(frames[1:something(outermost, ours - 1)])
end

tidy(text::String) = replace(rstrip(replace(replace(text, HINT_ABOUT_MAIN => ""), FRAMES => users_frames)), EMPTY_TRACE => "")

show_message(warning::Protocol.Warning) = println("warning: ", warning.line > 0 ? "$(warning.file):$(warning.line): " : "", warning.text)

function show_message(failure::Protocol.Failure)
    isempty(failure.test_set) || printstyled(failure.test_set, ": "; bold=true)
    headline, rest = match(r"^([^\n]*)(.*)$"s, tidy(failure.text)).captures
    printstyled(headline; color=:red)
    println(rest, "\n")
end

function show_verdict(subject::String, status::String, details::String)
    printstyled(status == "passed" ? status : uppercase(status); color=status == "passed" ? :green : :red, bold=true)
    println("  ", subject, isempty(details) ? "" : "  ($details)")
end

"Show what `worker` has queued, and the verdict unless it is a pass that goes without saying. Return whether it passed."
function show_failures(worker::Worker, subject::String, outcome::Protocol.Outcome; even_if_passed::Bool=false)
    foreach(show_message, read_messages(IOBuffer(take!(worker.channel.queued)), Protocol.RESPONSES))
    passed = outcome.status == "passed"
    if even_if_passed
        counts = [(getfield(outcome.counts, kind), kind) for kind in fieldnames(Protocol.Counts)]
        show_verdict(subject, outcome.status, join(["$count $kind" for (count, kind) in counts if count > 0], ", "))
    elseif !passed
        show_verdict(subject, outcome.status, "")
    end
    return passed
end

"Call `f`, and show its exception if it throws. Return whether it did not."
function succeeds(f::Function)
    try
        f()
        return true
    catch err
        trace, cause = catch_backtrace(), err
        while cause isa LoadError
            cause = cause.error
        end
        # Test has shown the failures, and where they are.
        is_shown = cause isa Union{Test.TestSetException,Test.FallbackTestSetException}
        text = is_shown ? JLCIWorker.printed_text(showerror, cause) : JLCIWorker.printed_text(showerror, err, trace)
        flush(stdout)
        printstyled(stderr, "ERROR: "; color=:red, bold=true)
        println(stderr, tidy(text))
        return false
    end
end
