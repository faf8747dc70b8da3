# From a signature as `--trace-compile` prints it to a type. The text is data: nothing that it names is called.

"Compile a signature, unless it names something that this process does not have."
function compile_signature(text::String, roots::IdDict{Any,Any})
    try
        precompile(value_of(Meta.parse(text), roots)::Type)
    catch
    end
    return nothing
end

"`scope` has the top-level modules and the type variables, by name."
function value_of(@nospecialize(node::Any), scope::IdDict{Any,Any})
    node isa QuoteNode && return node.value::Symbol
    node isa Symbol && return haskey(scope, node) ? scope[node] : constant(Core, node)
    node isa Expr || return node
    head, parts = node.head, node.args
    inner(@nospecialize(part::Any)) = value_of(part, scope)
    head === :. && return constant(inner(parts[1])::Module, inner(parts[2])::Symbol)
    head === :curly && return Core.apply_type(Any[inner(part) for part in parts]...)
    head === :where && return union_all(parts[1], parts[2:end], scope)
    head === :tuple && any(part -> Meta.isexpr(part, :(=)), parts) &&
        return NamedTuple{Tuple(part.args[1] for part in parts)}(Tuple(inner(part.args[2]) for part in parts))
    head === :tuple && return Tuple(Any[inner(part) for part in parts])
    head === :call || error("not a part of a type")
    parts[1] === :typeof && return typeof(inner(parts[2]))
    parts[1] === :Symbol && return Symbol(parts[2]::String)
    return instance(inner(parts[1])::DataType, Any[inner(Meta.isexpr(part, :kw) ? part.args[2] : part) for part in parts[2:end]])
end

constant(mod::Module, name::Symbol) = isconst(mod, name) ? getfield(mod, name) : error("not a constant")

function union_all(@nospecialize(body::Any), declarations::Vector{Any}, scope::IdDict{Any,Any})
    isempty(declarations) && return value_of(body, scope)
    declaration = declarations[1]
    lower, name, upper = declaration isa Symbol ? (Union{}, declaration, Any) :
        declaration.head === :(<:) ? (Union{}, declaration.args[1], declaration.args[2]) :
        declaration.head === :(>:) ? (declaration.args[2], declaration.args[1], Any) : Tuple(declaration.args[1:2:5])
    variable = TypeVar(name, value_of(lower, scope), value_of(upper, scope))
    inner_scope = copy(scope)
    inner_scope[name] = variable
    return UnionAll(variable, union_all(body, declarations[2:end], inner_scope))
end

"A value that is a type's parameter, made from its fields or its bits without a constructor."
function instance(type::DataType, fields::Vector{Any})
    isprimitivetype(type) && return Core.bitcast(type, only(fields)::Unsigned)
    (isconcretetype(type) && !ismutabletype(type) && length(fields) == fieldcount(type)) || error("not a parameter")
    return ccall(:jl_new_structv, Any, (Any, Ptr{Any}, UInt32), type, fields, length(fields))
end
