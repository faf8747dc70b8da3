# Evaluating the script one top-level statement at a time, so that failed tests in one do not hide the next one's.
# This reaches into included files, modules, branches and loops, but never into anything that could catch an exception.

const SET_MACROS = (Symbol("@testset"), Symbol("@safetestset"))
const TRANSPARENT_MACROS = (Symbol("@static"), Symbol("@time"), Symbol("@timev"))

"Thrown once jlci knows why the script cannot go on."
struct ScriptStopped <: Exception end

"Evaluate a file in `mod` as `include` would. A `text` that is not empty stands for its content."
function run_file(script::Script, mod::Module, path::String, text::String="")
    attempt = script.attempt
    outer_path, outer_statement = source_path(), attempt.statement
    note_include(mod, path)
    attempt.statement = LineNumberNode(1, Symbol(path))
    set_source_path(path)
    try
        statements = parse_statements(isempty(text) ? read(path, String) : text, path, 1)
        if statements === nothing
            # An older Julia says where a syntax error is only when it gets there.
            whole = isempty(text) ? Expr(:call, Base.include, mod, path) : Expr(:call, include_string, mod, text, path)
            run_statement(script, mod, attempt.statement, whole)
        else
            call_include_hooks(mod, path)
            run_statements(script, mod, attempt.statement, statements)
        end
    finally
        attempt.statement = outer_statement
        set_source_path(outer_path)
    end
    @locked script send(script, Protocol.FileEnded(file=path))
    return nothing
end

function run_statements(script::Script, mod::Module, place::LineNumberNode, statements::Vector{Any})
    for statement in statements
        if statement isa LineNumberNode
            place = LineNumberNode(statement.line, place.file)
        elseif Meta.isexpr(statement, :toplevel)
            run_statements(script, mod, place, statement.args)
        else
            run_statement(script, mod, place, statement)
        end
    end
    return nothing
end

@infer_once function run_statement(script::Script, mod::Module, place::LineNumberNode, @nospecialize(statement::Any))
    attempt = script.attempt
    outer_place, outer_statements = attempt.statement, attempt.evaluated
    attempt.statement, attempt.evaluated, script.last_failure = place, Any[statement], 0
    # A file elsewhere may be another package's script, whose items jlci does not run.
    skips = script.request.skips_item_runner && startswith(file_of(place), joinpath(dirname(script.request.file), ""))
    skips && (statement = call_dynamically(without_item_runner, statement, attempt.worker.is_retestitems))
    try
        Core.eval(mod, Expr(:toplevel, place, going_on(script, mod, place, statement)))
    catch err
        err isa ScriptStopped && rethrow()
        goes_on_after(script, err) || stop_at_exception(script, err, catch_backtrace())
    finally
        catch_up(script)
        attempt.statement, attempt.evaluated = outer_place, outer_statements
    end
    return nothing
end

"`node`, changed so that it goes on after an `include`, a test set or a module's statement that ends in failed tests."
@infer_once function going_on(script::Script, mod::Module, place::LineNumberNode, @nospecialize(node::Any))
    node isa Expr || return node
    head, parts = node.head, node.args
    if head === :module
        return Expr(:module, parts[1:end-1]..., module_body(script, place, parts[end]::Expr))
    elseif head === :call && length(parts) == 2 && parts[1] === :include
        # Julia 1.12 lets later code see new definitions only after a call by this name.
        return Expr(:let, Expr(:(=), :include, Expr(:call, Includer, script, mod, :include)), node)
    elseif head === :macrocall && macro_name(node) in SET_MACROS
        err = gensym()
        guarded = Expr(:block, Expr(:call, enter_uncaught_set, script), node, Expr(:call, leave_uncaught_set, script))
        return Expr(:try, guarded, err, Expr(:block, Expr(:||, Expr(:call, goes_on_after, script, err), Expr(:call, rethrow))))
    end
    first_statement = head === :block ? 1 : head in (:if, :elseif, :for, :let, :&&, :||) ? 2 :
        head === :macrocall && macro_name(node) in TRANSPARENT_MACROS ? length(parts) : 0
    first_statement == 0 && return node
    changed = copy(parts)
    for index in first_statement:length(parts)
        changed[index] = going_on(script, mod, place, parts[index])
    end
    return Expr(head, changed...)
end

function module_body(script::Script, place::LineNumberNode, body::Expr)
    this_module = Expr(:macrocall, GlobalRef(Base, Symbol("@__MODULE__")), place)
    return Expr(:block, place, Expr(:call, run_statements, script, this_module, QuoteNode(place), body.args))
end

"Stands in for a module's `include`."
struct Includer
    script::Script
    mod::Module
    original::Any
end

@infer_once function (includer::Includer)(@nospecialize(path::Any))
    if path isa AbstractString && Base.invokelatest(is_standard_include, includer.mod, includer.original)::Bool
        file = normpath(joinpath(dirname(current_file(includer.script)), String(path)::String))
        isfile(file) && return run_file(includer.script, includer.mod, file)
    end
    return Base.invokelatest(includer.original, path)
end

enter_uncaught_set(script::Script) = (script.is_uncaught = true; script.last_failure = 0; nothing)
leave_uncaught_set(script::Script) = (script.is_uncaught = false; catch_up(script))

"Tell jlci of what has happened outside the sets."
function catch_up(script::Script)
    @locked script begin
        end_unwinding_sets(script)
        send_loose_tests(script)
        script.prints_summary && mark_output(script) && send(script, Protocol.SummaryPrinted())
        script.prints_summary = false
    end
    return nothing
end

says_tests_failed(@nospecialize(err::Any)) =
    err isa LoadError ? says_tests_failed(err.error) : err isa Union{Test.TestSetException,Test.FallbackTestSetException}

"Whether `err` only says that tests failed. If so, tell jlci that those failures count."
@noinline @infer_once function goes_on_after(script::Script, @nospecialize(err::Any))
    script.is_uncaught = false
    @locked script end_unwinding_sets(script)
    @locked script begin
        (says_tests_failed(err) && script.last_failure != 0) || return false
        send(script, Protocol.TestsFailed(set=script.last_failure))
        script.last_failure = 0
    end
    catch_up(script)
    (script.request.failfast || lowercase(get(ENV, "JULIA_TEST_FAILFAST", "")) in ("1", "t", "true", "y", "yes")) && throw(ScriptStopped())
    return true
end

@infer_once function stop_at_exception(script::Script, @nospecialize(err::Any), @nospecialize(backtrace::Any))
    attempt = script.attempt
    failure = Failure(true, printed_text(showerror, err, backtrace), Origin(attempt.statement, ""), "", statement_is_macro(attempt))
    @locked script begin
        send_loose_tests(script)
        send(script, Protocol.ScriptThrew(set=send_loose(script, file_of(attempt.statement), NO_TESTS, failure)))
    end
    throw(ScriptStopped())
end
