# Describing failures, and hearing of them as they happen.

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

function queue_failure(channel::ControlChannel, failure::Failure, is_provisional::Bool=false)
    place = failure.origin.place
    queue(channel, Protocol.Failure(is_provisional=is_provisional, is_error=failure.is_error, text=failure.text, file=file_of(place),
        line=place.line, test_set=failure.test_set, corrects_frame=failure.corrects_frame, callers=failure.origin.callers))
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

function describe(session::Session, @nospecialize(result::Any), origin::Origin, test_set::String)
    exception = stray_exception(result)
    is_error = result isa Test.Error
    text = exception === nothing ? shown(show, result) : exception
    return Failure(is_error, is_error ? with_hint(text, session) : text, origin, test_set, false)
end

"Whether code has given `name` to `Main`, which has the exports of Julia and of the package in any case."
function was_added_to_main(name::Symbol, package::Symbol)
    isdefined(Main, name) || return false
    return !(nameof(Base.moduleroot(which(Main, name))) in (:Base, :Core, package))
end

"Add to the text of an `UndefVarError` that `Main` has the name, if it does."
with_hint(text::String, session::Session) = occursin("UndefVarError", text) ? seldom(with_hint_of_main, text, session)::String : text

function with_hint_of_main(text::String, session::Session)
    # From Julia 1.11 the text names the module, and that of an item is inside Main.
    found = match(r"UndefVarError: `?([^\s`]+)`? not defined(?! in (?!`Main\.))", text)
    (found === nothing || !was_added_to_main(Symbol(found[1]), session.package)) && return text
    return string(rstrip(text), "\n`", found[1], "` is defined in `Main`, where `@everywhere` puts its definitions. ",
        "An item has a module of its own, so write `Main.", found[1], "`.")
end

"Record a failure as Test would, and take note of it."
function record_failure(set::Test.DefaultTestSet, result::Test.Result)
    attempt = CURRENT_ATTEMPT[]
    # From Julia 1.13 a task keeps the test set that it was started in, even after jlci has read that.
    attempt !== nothing && haskey(SETS_ALREADY_READ, set) && (set = attempt.set)
    # jlci shows the failure, unless the item has redirected the output to look at it.
    is_shown = note_failure(set, result) && stdout === attempt.session.output
    return is_shown ? record_quietly(set, result) : record_aloud(set, result)
end

"""
Tell jlci at once of a failure that `set` is about to record, in case the attempt never ends. It is
provisional, since a test set of the user's own may yet discard it. Return whether it is the attempt's own.
"""
function note_failure(@nospecialize(set::Any), @nospecialize(result::Any))
    attempt = CURRENT_ATTEMPT[]
    if attempt === nothing || current_task() !== attempt.task
        seldom(note_failure_in_task, set, result)
        return false
    end
    set isa Test.DefaultTestSet || return false
    attempt.failures_so_far += 1
    if attempt.failures_so_far <= MAX_FAILURES
        origin = origin_of(attempt, result)
        get!(attempt.origins, set, Dict{Int,Origin}())[length(recorded(set))+1] = origin
        test_set = set === attempt.set ? "" : description(set)
        queue_failure(attempt.session.channel, describe(attempt.session, result, origin, test_set), true)
        send_queued(attempt.session.channel)
    end
    return true
end
