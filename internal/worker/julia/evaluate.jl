const RETURN_WARNING = "this return leaves only its own top-level statement, so the code after that still runs; " *
    "to skip an item, give it skip=(condition)"

"Evaluate `code` in `mod` as `include` would, and return its last value."
function evaluate(attempt::Attempt, mod::Module, code::Protocol.Code, soft_scope::Bool)
    file = Symbol(code.file)
    attempt.statement = LineNumberNode(code.line, file)
    set_source_path(code.file)
    statements = parse_statements(code.text, code.file, code.line)
    statements === nothing && return evaluate_up_to_syntax_error(attempt, mod, code)
    value = nothing
    for statement in statements
        if statement isa LineNumberNode
            attempt.statement = LineNumberNode(statement.line, file)
            continue
        end
        # Where Test has no failfast of its own, this is the next chance to stop.
        attempt.failfast && has_failed(attempt) && break
        attempt.early_return === nothing || queue_warning(attempt.worker.channel, RETURN_WARNING, attempt.early_return)
        attempt.early_return = find_return(statement, attempt.statement)
        push!(attempt.evaluated, statement)
        value = Core.eval(mod, Expr(:toplevel, attempt.statement, soft_scope ? with_soft_scope(statement) : statement))
    end
    return value
end

function evaluate_up_to_syntax_error(attempt::Attempt, mod::Module, code::Protocol.Code)
    try
        return include_string(mod, string("\n"^(code.line - 1), code.text), code.file)
    catch err
        err isa LoadError || rethrow()
        attempt.statement = LineNumberNode(err.line, Symbol(code.file))
        rethrow(err.error)
    end
end

eval_using(mod::Module, path::Symbol...) = Core.eval(mod, Expr(:using, Expr(:., path...)))
