"What a worker keeps from one request to the next."
mutable struct Worker
    channel::ControlChannel
    output::IO
    "The parent of each item's module."
    item_parent::Module
    "The parent of the setup modules."
    setup_parent::Module
    package::Symbol
    package_dir::String
    is_retestitems::Bool
    gc_between_items::Bool
end

Worker(channel::ControlChannel, item_parent::Module) =
    Worker(channel, stdout, item_parent, new_module(item_parent, :Testsetups), :Main, "", false, false)

new_module(parent::Module, name::Symbol) = Core.eval(parent, :(module $name end))::Module

"The place of a failure, and the package's frames that led there as the text of a stack trace."
struct Origin
    place::LineNumberNode
    callers::String
end

"Code in progress: an item, a script, a setup module, a skip condition or the loading of the package."
mutable struct Attempt
    worker::Worker
    task::Task
    failfast::Bool
    "The test set around the code."
    set::Any
    failures_so_far::Int
    "The place of the top-level statement being evaluated."
    statement::LineNumberNode
    "The top-level statements so far. The last is being evaluated."
    evaluated::Vector{Any}
    "The place of a `return` in the last of them."
    early_return::Union{LineNumberNode,Nothing}
    "The origin of each failure, by its test set and its index in that."
    origins::IdDict{Any,Dict{Int,Origin}}
end

Attempt(worker::Worker, failfast::Bool) =
    Attempt(worker, current_task(), failfast, nothing, 0, NOWHERE, Any[], nothing, IdDict{Any,Dict{Int,Origin}}())

"Some Julias give the frame of a statement that is a macro call a line from the macro's own file."
statement_is_macro(attempt::Attempt) = !isempty(attempt.evaluated) && Meta.isexpr(attempt.evaluated[end], :macrocall)

const CURRENT_ATTEMPT = Ref{Union{Attempt,Nothing}}(nothing)

"Whether a script has started. Only then is there a `SCRIPT`."
runs_script() = RUNS_SCRIPT && SCRIPT[] !== nothing
