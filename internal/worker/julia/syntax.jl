# Questions about an item's statements, answered without running them.

const TASK_MACROS = (Symbol("@async"), Symbol("@spawn"), Symbol("@spawnat"), Symbol("@task"))

function macro_name(call::Expr)
    name = call.args[1]
    Meta.isexpr(name, :.) && (name = name.args[end])
    name isa QuoteNode && (name = name.value)
    return name isa Symbol ? name : :unknown
end

function defines_function(node::Expr)
    node.head in (:function, :->, :macro) && return true
    node.head === :(=) || return false
    signature = node.args[1]
    while signature isa Expr && signature.head in (:where, :(::))
        signature = signature.args[1]
    end
    return Meta.isexpr(signature, :call)
end

"""
The place of a `return` that would leave the top-level statement `node`, or `nothing`. Under a macro
such as `@testset` it leaves that block, which is what its author intends.
"""
function find_return(@nospecialize(node::Any), place::LineNumberNode)
    node isa Expr || return nothing
    node.head === :return && return place
    branches = node.head in (:toplevel, :block, :if, :elseif, :&&, :||, :try, :let, :for, :while) ||
        node.head === :(=) && !defines_function(node) || node.head === :macrocall && macro_name(node) === Symbol("@static")
    branches || return nothing
    for part in node.args
        part isa LineNumberNode && (place = LineNumberNode(part.line, place.file))
        found = find_return(part, place)
        found === nothing || return found
    end
    return nothing
end

"Whether the test at `place` is in `node` itself, and not in a function that could be called from elsewhere."
function has_test_at(@nospecialize(node::Any), place::LineNumberNode)
    (node isa Expr && !defines_function(node)) || return false
    node.head === :macrocall && node.args[2] === place && return true
    node.head === :do && return has_test_at(node.args[2].args[2], place)
    for part in node.args
        has_test_at(part, place) && return true
    end
    return false
end

"Add to `found` every name in the functions and tasks of `node`, which may run after the item has ended."
function add_names_used_later!(found::Set{Symbol}, @nospecialize(node::Any), later::Bool)
    later && node isa Symbol && push!(found, node)
    node isa Expr || return nothing
    if node.head === :macrocall && !later
        name = macro_name(node)
        # A function inside a test is not called after the test has ended.
        name === Symbol("@test") && return nothing
        later = name in TASK_MACROS
    end
    later |= defines_function(node)
    for part in node.args
        add_names_used_later!(found, part, later)
    end
    return nothing
end
