# Reading from the stack which lines of the package led to a failure.

const TOP_LEVEL = Symbol("top-level scope")
const IN_MACRO = Symbol("macro expansion")

in_package(worker::Worker, file::Union{Symbol,Nothing}) = file !== nothing && startswith(String(file), worker.package_dir)

"The origin of a failure that is being recorded. Reading the stack is slow, so it is skipped for a test in the current statement."
function origin_of(attempt::Attempt, @nospecialize(result::Any))
    place = source_of(result)
    is_in_package = in_package(attempt.worker, place.file)
    needs_no_callers = exception_outside_test(result) !== nothing || !isempty(attempt.evaluated) && has_test_at(attempt.evaluated[end], place)
    return is_in_package && needs_no_callers ? Origin(place, "") : call_dynamically(origin_on_stack, attempt, place, is_in_package)::Origin
end

function origin_on_stack(attempt::Attempt, place::LineNumberNode, is_in_package::Bool)
    frames = package_frames(attempt)
    if is_in_package
        # The test's own frames end with that of the function or the top-level statement that contains it.
        own = something(findfirst(frame -> frame.first !== IN_MACRO, frames), length(frames))
        owner = frames[own].first
        deleteat!(frames, 1:own)
        owner === TOP_LEVEL || pushfirst!(frames, owner => place)
    else
        # Macros such as `@test_warn` report a place in their own source.
        place = frames[1].second
        all(frame -> frame.first === IN_MACRO || frame.first === TOP_LEVEL, frames) && empty!(frames)
    end
    trace = IOBuffer()
    for (name, at) in frames
        println(trace, " [0] ", name, " at ", at.file, ":", at.line)
    end
    return Origin(place, String(take!(trace)))
end

"The name and place of each frame in the package, from the innermost to the attempt's top-level statement."
function package_frames(attempt::Attempt)
    frames = Pair{Symbol,LineNumberNode}[]
    stack = stacktrace()
    first_in_statement = 0
    for frame in stack
        # The statements that include a script's file do not help to find a failure in it.
        RUNS_SCRIPT && frame.func === :eval && any(entry -> entry.first === TOP_LEVEL, frames) && break
        # Julia 1.12 may list the macros around a statement after it, from the outside in.
        frame.func === IN_MACRO || (first_in_statement = 0)
        frame.line > 0 && in_package(attempt.worker, frame.file) || continue
        entry = frame.func => LineNumberNode(Int(frame.line), frame.file)
        insert!(frames, first_in_statement > 0 ? first_in_statement : length(frames) + 1, entry)
        frame.func === TOP_LEVEL && (first_in_statement = length(frames))
    end
    has_statement = !isempty(frames) && frames[end].first === TOP_LEVEL && frames[end].second.file === attempt.statement.file
    if has_statement && statement_is_macro(attempt)
        pop!(frames)
        has_statement = false
    end
    has_statement || RUNS_SCRIPT && any(entry -> entry.first === TOP_LEVEL, frames) || push!(frames, TOP_LEVEL => attempt.statement)
    return frames
end
