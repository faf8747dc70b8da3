"Source text and where it stands."
struct Code
    file::String
    line::Int
    text::String
end

"Evaluate `code` in `mod` as `include` would, and return its last value."
function evaluate(attempt::Attempt, mod::Module, code::Code, soft_scope::Bool)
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
        attempt.statement_is_macro = Meta.isexpr(statement, :macrocall)
        value = Core.eval(mod, Expr(:toplevel, attempt.statement, soft_scope ? with_soft_scope(statement) : statement))
    end
    return value
end

function evaluate_up_to_syntax_error(attempt::Attempt, mod::Module, code::Code)
    try
        return include_string(mod, string("\n"^(code.line - 1), code.text), code.file)
    catch err
        err isa LoadError || rethrow()
        attempt.statement = LineNumberNode(err.line, Symbol(code.file))
        rethrow(err.error)
    end
end

use(mod::Module, path::Symbol...) = Core.eval(mod, Expr(:using, Expr(:., path...)))

"Let go of what `mod`'s variables hold. A module is never freed, and a constant cannot be cleared."
function release_globals(mod::Module)
    for name in names(mod; all=true)
        isdefined(mod, name) && !isconst(mod, name) || continue
        try
            Core.eval(mod, Expr(:(=), name, nothing))
        catch
            # A typed global refuses `nothing`.
        end
    end
end
