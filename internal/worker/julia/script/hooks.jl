# Where jlci learns of a script's test sets, none of which is documented API of Test. The sets themselves are left as they
# are, and code that `@testset` expands to names nothing of jlci, so that it can still be sent to another process.

const SETS_ARE_SCOPED = !isdefined(Test, :push_testset)

# `@testset` checks the type of each set just before it starts it. A second call, which Test itself ignores, brings the place.
# In a part of a script, a third is the guard.
if isdefined(Test, :_check_testset)
    @noinline function Test._check_testset(@nospecialize(kind::Type), @nospecialize(name::Any))
        script = SCRIPT[]
        name isa Guard && return script === nothing || enters_set(script, name[1], name[2]) ? nothing : false
        script === nothing || expect_set(script, name isa LineNumberNode ? name : NOWHERE)
        return kind <: Test.AbstractTestSet ? nothing : invoke(Test._check_testset, Tuple{Any,Any}, kind, name)
    end
end

# These get their arguments as a vector, so that they are compiled once and not for each kind of tuple.
for expander in (:testset_beginend, :testset_beginend_call, :testset_forloop)
    isdefined(Test, expander) || continue
    @eval @infer_once Test.$expander(@nospecialize(arguments::Tuple), body::Expr, source::LineNumberNode) =
        expand_set(Test.$expander, Any[arguments...], body, source)
end

@infer_once function expand_set(@nospecialize(expander::Function), arguments::Vector{Any}, body::Expr, source::LineNumberNode)
    script, place, is_loop = SCRIPT[], place_of_set(body, source), body.head === :for
    is_part = script !== nothing && script.request.is_part
    is_part && !may_run(script, arguments, place) && return is_loop ? :(Any[]) : :(DefaultTestSet("left out"))
    expanded = add_place!(expander(arguments, body, source), place)
    is_part && add_guard!(expanded, is_loop ? body.args[2]::Expr : body, (place, names_sets(body)))
    return expanded
end

"Under a macro such as `@safetestset`, the body is the user's and the `@testset` is not."
function place_of_set(body::Expr, source::LineNumberNode)
    script = SCRIPT[]
    (script === nothing || in_package(script.attempt.worker, source.file)) && return source
    return body.head === :block && !isempty(body.args) && body.args[1] isa LineNumberNode ? body.args[1]::LineNumberNode : source
end

function add_place!(@nospecialize(node::Any), place::LineNumberNode)
    (node isa Expr && node.head !== :escape) || return node
    if node.head === :call && node.args[1] === :_check_testset
        return Expr(:block, node, Expr(:call, :_check_testset, :DefaultTestSet, QuoteNode(place)))
    end
    for index in 1:length(node.args)
        node.args[index] = add_place!(node.args[index], place)
    end
    return node
end

function Test.record(::Test.FallbackTestSet, result::Test.Pass)
    script = SCRIPT[]
    script === nothing || count_loose_test(script, false)
    return result
end

function Test.record(::Test.FallbackTestSet, result::Test.Broken)
    script = SCRIPT[]
    script === nothing || count_loose_test(script, true)
    return result
end

"Have Test call `set_starts` and `set_ends`. No narrower method could cover every type of set, so this replaces Test's own."
function watch_test_sets()
    @static if !SETS_ARE_SCOPED
        replace_method(Test.push_testset, Tuple{Test.AbstractTestSet}, :(push_testset(@nospecialize(set::AbstractTestSet)) = $push_watched_set(set)))
        replace_method(Test.pop_testset, Tuple{}, :(pop_testset() = $pop_watched_set()))
    elseif isdefined(Test, :print_testset_verbose)
        world = Base.get_world_counter()
        replace_method(Test.print_testset_verbose, Tuple{Symbol,Test.AbstractTestSet},
            :(print_testset_verbose(action::Symbol, @nospecialize(set::AbstractTestSet)) = $cross_scoped_set($world, action, set)))
    end
    return nothing
end

function replace_method(@nospecialize(f::Function), @nospecialize(arguments::Type), definition::Expr)
    # Overwriting it would print a warning.
    Base.delete_method(which(f, arguments))
    Core.eval(Test, definition)
    return nothing
end

const SET_STACK = :__BASETESTNEXT__

@noinline @infer_once function push_watched_set(@nospecialize(set::Test.AbstractTestSet))
    set_starts(SCRIPT[]::Script, set)
    storage = task_local_storage()
    haskey(storage, SET_STACK) || (storage[SET_STACK] = Test.AbstractTestSet[])
    push!(storage[SET_STACK], set)
    return storage
end

@noinline function pop_watched_set()
    Test.get_testset_depth() == 0 && return Test.get_testset()
    set = pop!(task_local_storage(SET_STACK))
    set_ends(SCRIPT[]::Script, set)
    return set
end

@noinline @infer_once function cross_scoped_set(world::UInt, action::Symbol, @nospecialize(set::Test.AbstractTestSet))
    action === :enter && set_starts(SCRIPT[]::Script, set)
    Base.invoke_in_world(world, Test.print_testset_verbose, action, set)
    action === :exit && set_ends(SCRIPT[]::Script, set)
    return nothing
end

"Leave no trace of the test set that the worker's start ran in."
forget_test_sets() = delete!(task_local_storage(), SET_STACK)

unwinding_exception_count() = @static SETS_ARE_SCOPED ? length(current_exceptions()) : 0

"Whether `set` is that of a `@testset let`, which only passes results on."
is_context_set(@nospecialize(set::Any)) = @static isdefined(Test, :ContextTestSet) ? set isa Test.ContextTestSet : false

function enclosing_set()
    set = Test.get_testset()
    while is_context_set(set)
        set = set.parent_ts
    end
    return set
end

"A set that jlci did not see `@testset` start may know its file, but not its line."
function place_of_rebuilt(@nospecialize(holder::Any))
    file = optional_field(holder, :file)
    return file isa String ? LineNumberNode(1, Symbol(file)) : NOWHERE
end

"How long a set took by its own record, in nanoseconds, or 0."
function recorded_time(@nospecialize(holder::Any))
    started, ended = optional_field(holder, :time_start), optional_field(holder, :time_end)
    return started isa Float64 && ended isa Float64 && 0 < ended - started < 1e9 ? round(Int64, (ended - started) * 1e9) : Int64(0)
end
