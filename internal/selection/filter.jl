# Evaluates a --filter expression for each test item.
#
# Standard input holds fields, each its length in bytes on a line and then its text: the file for
# the answer, the expression, and for each item its name, file, package, number of tags, and tags.
# The answer is a + once the expression is accepted, then a 0 or a 1 for each item that was judged.
# After a failure, a line break and the reason follow.

struct BadFilter <: Exception
    reason::String
end

field(input::IO) = String(read(input, parse(Int, readline(input))))

explain(problem::Exception) = sprint(showerror, problem)
explain(problem::Any) = string(problem)

isbroken(expression::Any) = expression isa Expr && expression.head in (:error, :incomplete)

# The expression may be several statements, on one line or on many.
function parse_filter(source::String)
    statements = Expr(:block)
    position = 1
    while position <= ncodeunits(source)
        statement, position = Meta.parse(source, position; raise=false)
        isbroken(statement) && throw(BadFilter("is not a Julia expression: " * explain(statement.args[1])))
        if statement isa Expr && statement.head == :toplevel
            append!(statements.args, statement.args)
        elseif statement !== nothing
            push!(statements.args, statement)
        end
    end
    return statements
end

function judge(input::IO, answer::IO)
    body = parse_filter(field(input))
    scope = Core.eval(Main, :(module Filter end))
    selects = Core.eval(scope, :((name, filename, package_name, tags) -> $body))
    write(answer, '+')
    while !eof(input)
        name, filename, package_name = field(input), field(input), field(input)
        tags = Symbol[Symbol(field(input)) for _ in 1:parse(Int, field(input))]
        verdict = Base.invokelatest(selects, name, filename, package_name, tags)
        verdict isa Bool || throw(BadFilter("gave a value of type $(typeof(verdict)), not true or false"))
        write(answer, verdict ? '1' : '0')
    end
end

let input = IOBuffer(read(stdin))
    open(field(input), "w") do answer
        try
            judge(input, answer)
        catch problem
            print(answer, '\n', problem isa BadFilter ? problem.reason : "failed: " * Base.invokelatest(explain, problem))
        end
    end
end
