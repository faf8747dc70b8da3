# Reading the tests out of one test set, of any type, as Test would count them.

"The `DefaultTestSet` that `set` passes its results to, or else `set`. One that `is_outer` is its parent, and does not count."
@infer_once function holder_of(is_outer::Function, @nospecialize(set::Any))
    (set isa Test.DefaultTestSet || recorded_results(set) !== nothing) && return set
    for index in 1:nfields(set)
        isdefined(set, index) || continue
        field = getfield(set, index)
        field isa Test.DefaultTestSet && !is_outer(field) && return field
    end
    return set
end

"The results and inner test sets of `holder`. Without a list of them, they are those in its vectors."
@infer_once function entries_of(@nospecialize(holder::Any))
    results = recorded_results(holder)
    results isa Vector{Any} && return results
    entries = Any[]
    for list in (results === nothing ? Any[getfield(holder, index) for index in 1:nfields(holder) if isdefined(holder, index)] : Any[results])
        (results === nothing && !(list isa Vector)) && continue
        for entry in list
            entry isa Union{Test.Result,Test.AbstractTestSet} && push!(entries, entry)
        end
    end
    return entries
end

is_failure(@nospecialize(entry::Any)) = entry isa Test.Result && !(entry isa Test.Pass || entry isa Test.Broken)

has_failures(counts::Protocol.Counts) = counts.failed + counts.errored > 0

"The tests of `holder` itself, without those of the sets inside it."
@infer_once function own_counts(@nospecialize(holder::Any))
    passed = failed = errored = broken = 0
    has_inner_sets = false
    for entry in entries_of(holder)::Vector{Any}
        passed += entry isa Test.Pass
        broken += entry isa Test.Broken
        errored += entry isa Test.Error
        failed += is_failure(entry) && !(entry isa Test.Error)
        has_inner_sets |= entry isa Test.AbstractTestSet
    end
    declared = holder isa Test.DefaultTestSet ? nothing : call_dynamically(declared_counts, holder, !has_inner_sets)
    declared isa Protocol.Counts && return declared
    return Protocol.Counts(something(counted_passes(holder), passed), failed, errored, broken)
end

"Whether `Test` adds the tests of `inner` to those of `holder`, which has recorded it."
@infer_once is_counted_in(@nospecialize(holder::Any), @nospecialize(inner::Any)) =
    inner isa Test.DefaultTestSet || !(holder isa Test.DefaultTestSet) || call_dynamically(declared_counts, inner, false) !== nothing

"Queue the first failures of `holder` as those of the set with this id."
@infer_once function queue_failures(script::Script, id::Int, @nospecialize(holder::Any), known::Union{Dict{Int,Failure},Nothing})
    worker, count = script.attempt.worker, 0
    for (index, entry) in enumerate(entries_of(holder)::Vector{Any})
        is_failure(entry) || continue
        (count += 1) > MAX_FAILURES && break
        failure = known !== nothing && haskey(known, index) ? known[index] : describe(worker, entry, Origin(source_of(entry), ""), "")
        queue_failure(worker.channel, failure, false, id)
    end
    return nothing
end
