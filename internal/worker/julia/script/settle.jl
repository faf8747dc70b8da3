# When an outermost test set ends, its tree of results is what Test counts. That may differ from what jlci saw run:
# a suite can throw sets away, change their results, or add sets that ran in another process.

mutable struct Settlement
    script::Script
    "The sets that jlci saw, by their holders."
    seen::IdDict{Any,SeenSet}
    "The holders that are in the tree."
    visited::IdDict{Any,Nothing}
    has_failures::Bool
end

"Queue the differences between the tree of `root` and what jlci was told. Return whether the tree has a failure."
function settle(script::Script, root::SeenSet, is_complete::Bool)
    settlement = Settlement(script, IdDict{Any,SeenSet}(), IdDict{Any,Nothing}(), has_failures(root.counts))
    for seen in root.family
        settlement.seen[seen.holder] = seen
    end
    for seen in root.family
        # A set that an `exit` cut short may not be in its parent yet.
        is_pending = !is_complete && (seen.is_unwinding || seen.is_ordinary) && !haskey(settlement.visited, seen.holder)
        (seen === root || is_pending) && visit_inner_sets(settlement, seen.id, seen.holder)
    end
    for seen in root.family
        # Of a set that was entered several times in turn, only the last has all its tests.
        is_counted = haskey(settlement.visited, seen.holder) && settlement.seen[seen.holder] === seen
        is_counted || seen === root || seen in script.open_sets || queue(script, Protocol.SetDropped(set=seen.id))
    end
    return settlement.has_failures
end

@infer_once function visit_inner_sets(settlement::Settlement, id::Int, @nospecialize(holder::Any))
    settlement.visited[holder] = nothing
    for entry in entries_of(holder)::Vector{Any}
        entry isa Test.AbstractTestSet && is_counted_in(holder, entry) && visit_set(settlement, id, entry)
    end
    return nothing
end

@infer_once function visit_set(settlement::Settlement, parent::Int, @nospecialize(set::Any))
    script = settlement.script
    holder = set isa Test.DefaultTestSet ? set : holder_of(field -> haskey(settlement.visited, field), set)
    haskey(settlement.visited, holder) && return nothing
    seen, counts = get(settlement.seen, holder, nothing), own_counts(holder)::Protocol.Counts
    settlement.has_failures |= has_failures(counts)
    id = seen === nothing ? next_id(script) : seen.id
    if seen === nothing || counts != seen.counts
        place = place_of_rebuilt(holder)
        has_failures(counts) && queue_failures(script, id, holder, nothing)
        queue(script, Protocol.SetFound(set=id, parent=parent, name=description(holder), counts=counts, elapsed=recorded_time(holder),
            file=in_package(script.attempt.worker, place.file) ? file_of(place) : "", line=place.line))
    end
    return visit_inner_sets(settlement, id, holder)
end
