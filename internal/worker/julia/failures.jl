# Describing failures, and sending them as they happen.

const MAX_FAILURES = 100
const SETS_ALREADY_READ = WeakKeyDict{Test.DefaultTestSet,Nothing}()

struct Failure
    is_error::Bool
    text::String
    origin::Origin
    test_set::String
    "Whether the origin's place is to correct the line of the outermost frame."
    corrects_frame::Bool
end

"`set` is the id of a script's test set, or 0."
function failure_message(failure::Failure, is_provisional::Bool, set::Int)
    place = failure.origin.place
    return Protocol.Failure(set=set, is_provisional=is_provisional, is_error=failure.is_error, text=failure.text, file=file_of(place),
        line=place.line, test_set=failure.test_set, corrects_frame=failure.corrects_frame, callers=failure.origin.callers)
end

queue_failure(channel::ControlChannel, failure::Failure, is_provisional::Bool=false, set::Int=0) = queue(channel, failure_message(failure, is_provisional, set))

"What `show_function` prints for `value`, with any method that the item has defined since, or why it cannot."
@infer_once function printed_text(@nospecialize(show_function::Function), @nospecialize(value::Any), @nospecialize(arguments::Any...))
    buffer = IOBuffer()
    try
        Base.invokelatest(show_function, buffer, value, arguments...)
    catch err
        print(buffer, "\n(showing a ", typeof(value), " threw ", typeof(err), ")")
    end
    return String(take!(buffer))
end

@infer_once function describe(worker::Worker, @nospecialize(result::Any), origin::Origin, test_set::String)
    exception = exception_outside_test(result)
    is_error = result isa Test.Error
    text = exception === nothing ? printed_text(show, result) : exception
    return Failure(is_error, is_error ? with_hint(text, worker) : text, origin, test_set, false)
end

"Whether test code has defined `name` in `Main`. The exports of Julia and of the package are always there, so they do not count."
function was_added_to_main(name::Symbol, package::Symbol)
    isdefined(Main, name) || return false
    return !(nameof(Base.moduleroot(which(Main, name))) in (:Base, :Core, package))
end

"Add to the text of an `UndefVarError` that `Main` has the name, if it does."
with_hint(text::String, worker::Worker) = !RUNS_SCRIPT && occursin("UndefVarError", text) ? call_dynamically(with_hint_about_main, text, worker)::String : text

function with_hint_about_main(text::String, worker::Worker)
    # From Julia 1.11 the text names the module, and that of an item is inside Main.
    found = match(r"UndefVarError: `?([^\s`]+)`? not defined(?! in (?!`Main\.))", text)
    (found === nothing || !was_added_to_main(Symbol(found[1]), worker.package)) && return text
    return string(rstrip(text), "\n`", found[1], "` is defined in `Main`, where `@everywhere` puts its definitions. ",
        "An item has a module of its own, so write `Main.", found[1], "`.")
end

"Record a failure as Test would, and tell jlci of it."
function record_failure(set::Test.DefaultTestSet, result::Test.Result)
    runs_script() && return record_in_script(SCRIPT[], set, result)
    attempt = CURRENT_ATTEMPT[]
    # From Julia 1.13 a task keeps the test set that it was started in, even after jlci has read that.
    attempt !== nothing && haskey(SETS_ALREADY_READ, set) && (set = attempt.set)
    # jlci shows the failure, unless the item has redirected the output to look at it.
    is_shown_by_jlci = note_failure(set, result) && stdout === attempt.worker.output
    return is_shown_by_jlci ? record_silently(set, result) : record_and_print(set, result)
end

"""
Tell jlci at once of a failure that `set` is about to record, in case the attempt never ends. It is
provisional, since a test set of the user's own may still discard it. Return whether the attempt counts it.
"""
@infer_once function note_failure(@nospecialize(set::Any), @nospecialize(result::Any))
    runs_script() && return note_in_script(SCRIPT[], set, result)
    attempt = CURRENT_ATTEMPT[]
    if attempt === nothing || current_task() !== attempt.task
        call_dynamically(note_failure_in_task, set, result)
        return false
    end
    set isa Test.DefaultTestSet || return false
    attempt.failures_so_far += 1
    if attempt.failures_so_far <= MAX_FAILURES
        origin = origin_of(attempt, result)
        get!(attempt.origins, set, Dict{Int,Origin}())[length(recorded_results(set))+1] = origin
        test_set = set === attempt.set ? "" : description(set)
        queue_failure(attempt.worker.channel, describe(attempt.worker, result, origin, test_set), true)
        send_queued(attempt.worker.channel)
    end
    return true
end
