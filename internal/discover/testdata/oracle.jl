# Checks what the scanner found against Julia's own parser, and prints each difference.
# The input is fields, each its length on a line and then its bytes; oracle_test.go writes them.

field(io::IO) = String(read(io, parse(Int, readline(io))))
number(io::IO) = parse(Int, field(io))

const MACROS = Symbol.(["@testitem", "@testmodule", "@testsnippet", "@testsetup"])

macroname(name::Symbol) = name
macroname(name::GlobalRef) = name == GlobalRef(Core, Symbol("@doc")) ? :docstring : name.name
macroname(name::Any) = name isa Expr && name.args[end] isa QuoteNode ? name.args[end].value : nothing

function collect_calls!(top::Vector, nested::Vector{Int}, x::Any, attop::Bool)
    x isa Expr && !(x.head in (:quote, :string)) || return
    name = x.head == :macrocall ? macroname(x.args[1]) : nothing
    if name in MACROS
        attop && x.args[1] isa Symbol ? push!(top, x) : length(x.args) > 2 && push!(nested, x.args[2].line)
        return
    end
    attop &= x.head in (:toplevel, :module, :block) || name == :docstring
    foreach(child -> collect_calls!(top, nested, child, attop), x.args)
end

broken(x::Any) = x isa Expr && (x.head in (:error, :incomplete) || any(broken, x.args))
statements(block::Expr) = [x for x in block.args if !(x isa LineNumberNode)]
parse_at(text::String, line::Int) = Meta.parseall(text; filename="f", lineno=line)

function describe(call::Expr)
    kind, line, args = string(call.args[1]), call.args[2].line, call.args[3:end]
    if kind == "@testsetup"
        return "module $line $(args[1].args[2])", args[1].args[3], nothing
    elseif kind != "@testitem"
        return "$(kind[6:end]) $line $(args[1])", args[end], nothing
    end
    options = Dict{Symbol,Any}(x.args[1] => x.args[2] for x in args[2:end-1])
    list(key::Symbol) = haskey(options, key) ? join([x isa QuoteNode ? x.value : x::Symbol for x in options[key].args], ",") : ""
    header = ["item", line, bytes2hex(codeunits(args[1]::String)), list(:tags), list(:setup), get(options, :default_imports, true),
        Int(get(options, :retries, 0)), round(Int, 1000 * get(options, :timeout, 0)), get(options, :failfast, false)]
    return join(header, " "), args[end], get(options, :skip, false)
end

function check(path::String, source::String, clean::Bool, nested_lines::Vector, found::Vector)
    tree = parse_at(source, 1)
    broken(tree) && return println("unparsable $path: ", repr(first(sprint(showerror, tree.args[end].args[1]), 300)))
    clean || println("$path: a fault or stray end in a file that parses")
    top, nested = [], Int[]
    collect_calls!(top, nested, tree, true)
    nested == nested_lines || println("$path: not run at lines $nested; warned at $nested_lines")
    # A definition that cannot be described must be an error, and so not among those found.
    expected = filter(!isnothing, [try describe(call) catch; nothing end for call in top])
    sort!(expected; by=e -> !startswith(e[1], "item"))
    if first.(expected) != first.(found)
        return println("$path: missed $(setdiff(first.(expected), first.(found))); made up $(setdiff(first.(found), first.(expected)))")
    end
    for ((header, body, skip), (_, text, line, skip_text, skip_line)) in zip(expected, found)
        # Nested line numbers take part in the comparison.
        statements(parse_at("begin " * text * "\nend", line).args[end]) == statements(body) || println("$path: the body of $header differs")
        if skip !== nothing && (skip_text == "" ? false : parse_at(skip_text, skip_line).args[end]) != skip
            println("$path: the skip of $header differs: $skip_text")
        end
    end
end

let io = IOBuffer(read(stdin)), files = 0
    while !eof(io)
        path, source, clean = field(io), field(io), field(io) == "true"
        nested_lines = [number(io) for _ in 1:number(io)]
        check(path, source, clean, nested_lines, [(field(io), field(io), number(io), field(io), number(io)) for _ in 1:number(io)])
        files += 1
    end
    println("checked $files")
end
