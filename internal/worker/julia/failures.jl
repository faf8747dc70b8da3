# Describing failures, and hearing of them as they happen.

const MAX_FAILURES = 100
const SETS_ALREADY_READ = WeakKeyDict{Test.DefaultTestSet,Nothing}()

struct Failure
    is_error::Bool
    text::String
    place::LineNumberNode
    test_set::String
    "Whether `place` is to correct the line of the outermost frame."
    corrects_frame::Bool
end

function send(channel::ControlChannel, kind::String, failure::Failure)
    place = failure.place
    status = failure.is_error ? "errored" : "failed"
    send(channel, kind, status, failure.text, string(place.file), string(place.line), failure.test_set, string(failure.corrects_frame))
end

"What `show_function` prints for `value`, with any method that the item has defined since, or why it cannot."
function shown(show_function::Function, @nospecialize(value::Any), @nospecialize(arguments::Any...))
    buffer = IOBuffer()
    try
        Base.invokelatest(show_function, buffer, value, arguments...)
    catch err
        print(buffer, "\n(showing a ", typeof(value), " threw ", typeof(err), ")")
    end
    return String(take!(buffer))
end

function describe(@nospecialize(result::Test.Result), place::LineNumberNode, test_set::String)
    exception = stray_exception(result)
    return Failure(result isa Test.Error, exception === nothing ? shown(show, result) : exception, place, test_set, false)
end

in_package(session::Session, file::Union{Symbol,Nothing}) = file !== nothing && startswith(String(file), session.package_dir)

"The innermost line of the package on the stack, for macros such as `@test_warn` that report their own."
function caller_in_package(attempt::Attempt)
    frames = stacktrace()
    is_users(frame::Base.StackTraces.StackFrame) = frame.line > 0 && in_package(attempt.session, frame.file)
    index = findfirst(is_users, frames)
    index === nothing && return attempt.statement
    frame = frames[index]
    if frame.func === Symbol("top-level scope")
        # Julia 1.12 may list the macros around a statement after it, from the outside in.
        while index < length(frames) && frames[index+1].func === Symbol("macro expansion")
            index += 1
            is_users(frames[index]) && (frame = frames[index])
        end
    end
    is_doubtful = frame.func === Symbol("top-level scope") && attempt.statement_is_macro && frame.file === attempt.statement.file
    return is_doubtful ? attempt.statement : LineNumberNode(Int(frame.line), frame.file)
end

"""
Record a failure as Test would, and tell jlci at once in case the attempt never ends. It is
provisional, since a test set of the user's own may yet discard it.
"""
function record_failure(set::Test.DefaultTestSet, result::Test.Result)
    attempt = CURRENT_ATTEMPT[]
    # From Julia 1.13 a task keeps the test set that it was started in, even after jlci has read that.
    attempt !== nothing && haskey(SETS_ALREADY_READ, set) && (set = attempt.set)
    (attempt === nothing || current_task() !== attempt.task) && return record_aloud(set, result)
    attempt.failures_so_far += 1
    if attempt.failures_so_far <= MAX_FAILURES
        place = source_of(result)
        if !in_package(attempt.session, place.file)
            place = caller_in_package(attempt)
            get!(attempt.callers, set, Dict{Int,LineNumberNode}())[length(recorded(set))+1] = place
        end
        send(attempt.session.channel, "provisional", describe(result, place, Test.get_testset_depth() > 2 ? description(set) : ""))
    end
    # jlci shows the failure, unless the item has redirected the output to look at it.
    return stdout === attempt.session.output ? record_quietly(set, result) : record_aloud(set, result)
end
