# Lists the lines on which the statements of functions start, without running any of the source.
# It reads paths that end in NUL from stdin. For the Nth, it prints "function N FIRST LINE..." for each
# function, where FIRST is the line that Julia gives the method, or else "unparsed N".
# A negative LINE is a statement without code of its own, for which Julia may keep a counter that is never incremented.

const Lines = Vector{Int}

# Any other macro in a function may rewrite or drop its arguments, so nothing in them is counted.
const TRANSPARENT_MACROS = Symbol.(["@inbounds", "@static", "@simd", "@views", "@fastmath", "@preserve", "@sync", "@lock", "@threads"])
const DECLARING_MACROS = Symbol.(["@label", "@inline", "@noinline", "@nospecialize", "@specialize", "@_inline_meta",
    "@_noinline_meta", "@_pure_meta", "@_propagate_inbounds_meta"])
const PLATFORM_NAMES = Symbol[:VERSION, :Sys, :Base, :Core, :Int, :Int32, :Int64, :isdefined, :!, :<, :<=, :≤, :>, :>=, :≥,
    :(==), :(===), :!=, :!==, Symbol("@v_str")]

is_head(node::Any, heads::Symbol...) = node isa Expr && node.head in heads

macro_name(name::Symbol) = name
macro_name(name::GlobalRef) = name.name
macro_name(name::QuoteNode) = macro_name(name.value)
macro_name(name::Expr) = macro_name(name.args[end])
macro_name(::Any) = :unknown

is_signature(node::Any) = is_head(node, :call) || is_head(node, :where, :(::)) && is_signature(node.args[1])

is_function(node::Expr) = length(node.args) == 2 && is_head(node.args[2], :block) &&
    (is_head(node, :function, :macro, :->) || node.head == :(=) && is_signature(node.args[1]))

"Whether `node` asks only about this Julia and its platform, so that it is safe to evaluate."
is_platform_test(node::Symbol) = node in PLATFORM_NAMES
is_platform_test(node::Expr) = is_head(node, :.) ? node.args[1] == :Sys || node == :(Base.VERSION) :
    is_head(node, :call, :comparison, :&&, :||, :macrocall, :block) && all(is_platform_test, node.args)
is_platform_test(::Any) = true

"The parts of `node` that can run on this Julia."
function live_parts(node::Expr)
    if is_head(node, :if, :elseif) && is_platform_test(node.args[1])
        value = try Core.eval(Main, node.args[1]) catch; nothing end
        value === true && return node.args[2:2]
        value === false && return node.args[3:end]
    end
    return node.args
end

"Whether a statement is sure to be lowered to code on its own line."
function has_code(statement::Expr)
    is_head(statement, :local, :global) && return is_head(statement.args[1], :(=))
    if is_head(statement, :macrocall)
        name = macro_name(statement.args[1])
        name in DECLARING_MACROS && return length(statement.args) == 3 && is_head(statement.args[3], :call)
        (name == Symbol("@static") || any(arg -> is_head(arg, :block), statement.args)) && return false
        return !(name in TRANSPARENT_MACROS) || has_code(statement.args[end])
    end
    is_head(statement, :while, :if) && statement.args[1] isa Bool && return false
    return !is_head(statement, :block, :let, :try, :meta, :inbounds) && !is_function(statement)
end
has_code(::Any) = false

"Add to `functions` those defined in `node`, and to `lines` its statements, if it is inside one."
function scan!(functions::Vector{Lines}, lines::Union{Lines,Nothing}, node::Expr)
    if is_function(node)
        scan_function!(functions, node.args[2])
    elseif is_head(node, :quote, :inert)
        return
    elseif is_head(node, :macrocall) && lines !== nothing && !(macro_name(node.args[1]) in TRANSPARENT_MACROS)
        return
    else
        line = 0
        for part in live_parts(node)
            if part isa LineNumberNode
                line = is_head(node, :block) ? part.line : 0
                continue
            end
            lines !== nothing && line > 0 && push!(lines, has_code(part) ? line : -line)
            line = 0
            scan!(functions, lines, part)
            is_head(node, :block) && is_head(part, :return, :break, :continue) && break
        end
    end
end
scan!(::Vector{Lines}, ::Union{Lines,Nothing}, ::Any) = nothing

function scan_function!(functions::Vector{Lines}, body::Expr)
    line_numbers = Int[part.line for part in body.args if part isa LineNumberNode]
    isempty(line_numbers) && return
    lines = Int[line_numbers[1]]
    scan!(functions, lines, body)
    # A function that only returns a name or a literal is counted on the line of the method.
    only_value = !(body.args[end] isa Union{Expr,LineNumberNode}) && !any(line -> line > 0, lines[2:end])
    only_value && push!(lines, line_numbers[1])
    push!(functions, lines)
end

function parse_file(path::String)
    text = read(path, String)
    startswith(text, '\ufeff') && (text = text[4:end])
    tree = isdefined(Meta, :parseall) ? Meta.parseall(text) : Base.parse_input_line(text)
    is_broken(node::Any) = is_head(node, :error, :incomplete)
    (is_broken(tree) || is_head(tree, :toplevel) && any(is_broken, tree.args)) && error("syntax error")
    return tree
end

for (index, path) in enumerate(split(read(stdin, String), '\0'; keepempty=false))
    functions = Lines[]
    try
        scan!(functions, nothing, parse_file(String(path)))
    catch
        println("unparsed ", index)
        continue
    end
    for lines in functions
        println("function ", index, " ", join(lines, " "))
    end
end
