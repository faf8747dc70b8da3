# Evaluates a --filter expression for test items and test sets.
#
# Standard input holds fields, each its length in bytes on a line and then its text. The first is the expression. Then come
# any number of requests, each a field that holds for each test its name, file, package, number of tags, and tags.
# Standard output gets a greeting, a + on a line once the expression is accepted, and for each request a line
# with a 0 or a 1 for each test. After a failure, a ! and the reason follow what was judged, and Julia ends.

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

function judge(requests::IO, answers::IO, answer::IOBuffer)
    body = parse_filter(field(requests))
    scope = Core.eval(Main, :(module Filter end))
    selects = Core.eval(scope, :((name, filename, package_name, tags) -> $body))
    write(answers, "+\n")
    while !eof(requests)
        input = IOBuffer(field(requests))
        while !eof(input)
            name, filename, package_name = field(input), field(input), field(input)
            tags = Symbol[Symbol(field(input)) for _ in 1:parse(Int, field(input))]
            verdict = Base.invokelatest(selects, name, filename, package_name, tags)
            verdict isa Bool || throw(BadFilter("gave a value of type $(typeof(verdict)), not true or false"))
            write(answer, verdict ? '1' : '0')
        end
        write(answer, '\n')
        write(answers, take!(answer))
    end
end

let requests = stdin, answers = stdout, answer = IOBuffer()
    # The expression may print, or read.
    redirect_stdout(stderr)
    redirect_stdin(open(Sys.iswindows() ? "NUL" : "/dev/null"))
    write(answers, "\njlci-filter\n")
    try
        judge(requests, answers, answer)
    catch problem
        write(answers, take!(answer), "!", problem isa BadFilter ? problem.reason : "failed: " * Base.invokelatest(explain, problem))
    end
end
