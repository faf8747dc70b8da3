"What a worker keeps from one request to the next."
mutable struct Session
    channel::ControlChannel
    output::IO
    "The parent of each item's module."
    host::Module
    "The parent of the setup modules."
    setups::Module
    package::Symbol
    package_dir::String
    is_retestitems::Bool
    collect_garbage::Bool
end

Session(channel::ControlChannel, host::Module) =
    Session(channel, stdout, host, new_module(host, :Testsetups), :Main, "", false, false)

new_module(parent::Module, name::Symbol) = Core.eval(parent, :(module $name end))::Module

"One request in progress: an item, a setup module, a skip condition or the loading of the package."
mutable struct Attempt
    session::Session
    task::Task
    failfast::Bool
    "The test set around the request's code."
    set::Any
    failures_so_far::Int
    "The top-level statement being evaluated."
    statement::LineNumberNode
    "Some Julias give the frame of a statement that is a macro call a line from the macro's own file."
    statement_is_macro::Bool
    "Where in the package a failure happened that Test places elsewhere, by test set and index in it."
    callers::IdDict{Any,Dict{Int,LineNumberNode}}
end

Attempt(session::Session, failfast::Bool) =
    Attempt(session, current_task(), failfast, nothing, 0, LineNumberNode(0, :none), false, IdDict{Any,Dict{Int,LineNumberNode}}())

const CURRENT_ATTEMPT = Ref{Union{Attempt,Nothing}}(nothing)
