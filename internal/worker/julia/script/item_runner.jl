# A script may call TestItemRunner or ReTestItems beside its own tests. jlci runs those items itself.

"`node` with `nothing` in place of each call that runs the package's items."
function without_item_runner(@nospecialize(node::Any), is_retestitems::Bool)
    (node isa Expr && node.head !== :quote) || return node
    calls_item_runner(node, is_retestitems) && return nothing
    # The signature of a function that the script defines looks like a call.
    first_changed = defines_function(node) ? 2 : 1
    return Expr(node.head, Any[index < first_changed ? part : without_item_runner(part, is_retestitems) for (index, part) in enumerate(node.args)]...)
end

function calls_item_runner(node::Expr, is_retestitems::Bool)
    node.head === :macrocall && return macro_name(node) === Symbol("@run_package_tests")
    call = node.head === :do ? node.args[1] : node
    Meta.isexpr(call, :call) || return false
    name = call.args[1]
    return name == :(TestItemRunner.run_tests) || name == :(ReTestItems.runtests) || is_retestitems && name === :runtests
end
