# Reading the failures out of an attempt's test set, which decides its status.

mutable struct Tally
    attempt::Attempt
    pass_count::Int
    broken_count::Int
    failure_count::Int
    error_count::Int
    "The first `MAX_FAILURES` failures and errors."
    failures::Vector{Failure}
    unreadable_kinds::Vector{String}
    "The test sets seen so far, since one may refer to its parent."
    visited::IdDict{Any,Nothing}
end

function tally_of(attempt::Attempt)
    tally = Tally(attempt, 0, 0, 0, 0, Failure[], String[], IdDict{Any,Nothing}())
    # The item may have defined its own kinds of test set since this function was called.
    Base.invokelatest(add_test_set, tally, attempt.set, "")
    return tally
end

total(tally::Tally) = tally.failure_count + tally.error_count

has_failed(attempt::Attempt) = total(tally_of(attempt)) > 0

@infer_once function add_test_set(tally::Tally, @nospecialize(set::Any), path::String)
    haskey(tally.visited, set) && return
    tally.visited[set] = nothing
    results = recorded_results(set)
    results === nothing && return add_test_set_without_results(tally, set, path)
    origins = get(tally.attempt.origins, set, nothing)
    index, passes = 0, counted_passes(set)
    tally.pass_count += something(passes, 0)
    for result in results
        index += 1
        result isa Test.Pass && passes !== nothing && continue
        add_entry(tally, result, path, origins === nothing ? nothing : get(origins, index, nothing)) || note_unreadable(tally, set)
    end
end

"Count a result or a nested test set. Return whether it was either."
function add_entry(tally::Tally, @nospecialize(entry::Any), path::String, origin::Union{Origin,Nothing})
    if entry isa Test.AbstractTestSet
        add_test_set(tally, entry, isempty(path) ? description(entry) : string(path, " / ", description(entry)))
    elseif entry isa Test.Pass
        tally.pass_count += 1
    elseif entry isa Test.Broken
        tally.broken_count += 1
    elseif entry isa Test.Result
        entry isa Test.Error ? (tally.error_count += 1) : (tally.failure_count += 1)
        origin === nothing && (origin = Origin(source_of(entry), ""))
        total(tally) <= MAX_FAILURES && push!(tally.failures, describe(tally.attempt.worker, entry, origin, path))
    end
    return entry isa Test.AbstractTestSet || entry isa Test.Result
end

"For a test set with no list of results: take the counts that it gives Test, or else the results in its fields."
function add_test_set_without_results(tally::Tally, @nospecialize(set::Any), path::String)
    counts = declared_counts(set, true)
    if counts !== nothing
        failures, errors = Int(counts.failed), Int(counts.errored)
        tally.pass_count += counts.passed
        tally.broken_count += counts.broken
        tally.failure_count += failures
        tally.error_count += errors
        text = string("A test set of type ", nameof(typeof(set)), " counted ", failures, " failures and ", errors, " errors")
        failures + errors > 0 && push!(tally.failures, Failure(errors > 0, text, Origin(NOWHERE, ""), path, false))
        return
    end
    found = false
    for index in 1:nfields(set)
        isdefined(set, index) || continue
        field = getfield(set, index)
        for entry in (field isa AbstractVector ? field : Any[field])
            found |= !haskey(tally.visited, entry) && add_entry(tally, entry, path, nothing)
        end
    end
    found || note_unreadable(tally, set)
end

function note_unreadable(tally::Tally, @nospecialize(set::Any))
    kind = string(nameof(typeof(set)))
    kind in tally.unreadable_kinds || push!(tally.unreadable_kinds, kind)
    return true
end

"Queue the failures, and remember that the test sets have been read."
function report(tally::Tally)
    channel = tally.attempt.worker.channel
    for kind in tally.unreadable_kinds
        queue_warning(channel, "a test set of type $kind has no `results` that jlci can read, so failures in it could go unnoticed")
    end
    for failure in tally.failures
        queue_failure(channel, failure)
    end
    for set in keys(tally.visited)
        set isa Test.DefaultTestSet && (SETS_ALREADY_READ[set] = nothing)
    end
end
