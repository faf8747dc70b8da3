# Running an item in the user's DebugAdapter, which serves an editor's debugger on a pipe.

const DEBUG_ADAPTER = Base.PkgId(Base.UUID("17994d07-08fe-42cc-bc1b-7af499b1ea47"), "DebugAdapter")
const HOW_TO_INSTALL = "run `import Pkg; Pkg.add(\"DebugAdapter\")` in the default environment of Julia $(VERSION.major).$(VERSION.minor)"
"A variable that is set after the last statement of a piece of code. A debugger can leave before that without any error."
const END_MARK = :__jlci_reached_the_end__

"The default environment comes last in the load path, so the tests' versions of a package win."
function load_debug_adapter()
    push!(LOAD_PATH, "@v#.#")
    try
        Base.locate_package(DEBUG_ADAPTER) === nothing && error("Debugging needs the package DebugAdapter. To install it, ", HOW_TO_INSTALL, ".")
        return Base.require(DEBUG_ADAPTER)
    finally
        pop!(LOAD_PATH)
    end
end

function accept_debugger(adapter::Module, worker::Worker, pipe::String)
    server = adapter.Sockets.listen(pipe)
    try
        send(worker.channel, Protocol.DebuggerListens())
        return adapter.Sockets.accept(server)
    finally
        close(server)
    end
end

"Hand each piece of code to the session in turn, until the debugger leaves one early."
function feed_session(adapter::Module, session::Any, mod::Module, pieces::Vector{Protocol.Code})
    for (index, code) in enumerate(pieces)
        text = string("\n"^(code.line - 1), code.text, "\n", END_MARK, " = ", index)
        # Told that the program has ended, a debugger disconnects.
        index == length(pieces) ? adapter.debug_code(session, mod, text, code.file) :
            adapter.debug_code(session, mod, text, code.file; notify_termination=false)
        Base.invokelatest(pieces_ended, mod) == index || break
    end
    return nothing
end

pieces_ended(mod::Module) = isdefined(mod, END_MARK) ? getfield(mod, END_MARK)::Int : 0

"Return `:skip` if the debugger left before the item's end."
function run_in_debugger(adapter::Module, worker::Worker, request::Protocol.RunItem, mod::Module)
    pieces = Protocol.Code[setup.snippet for setup in request.setups if setup.is_snippet]
    push!(pieces, request.body)
    connection = accept_debugger(adapter, worker, request.debug_pipe)
    session = adapter.DebugSession(connection)
    problem = Ref{Any}(nothing)
    @async try
        feed_session(adapter, session, mod, pieces)
    catch err
        problem[] = err
    finally
        close(session)
    end
    @async end_with_connection(adapter, session, connection)
    try
        # The code runs in the task that runs the session. Only this one has the item's test set.
        run(session)
    finally
        @async (sleep(DISCONNECT_SECONDS); close(connection))
    end
    problem[] === nothing || throw(problem[])
    return Base.invokelatest(pieces_ended, mod) == length(pieces) ? nothing : :skip
end

"How long a debugger has to say goodbye after the item's end."
const DISCONNECT_SECONDS = 2

"DebugAdapter would wait for ever for a debugger that has gone without a word."
function end_with_connection(adapter::Module, session::Any, connection::IO)
    while isopen(connection) && isreadable(connection)
        sleep(0.1)
    end
    return adapter.terminate(session)
end

function load_and_debug(worker::Worker, request::Protocol.RunItem, mod::Module)
    adapter = load_debug_adapter()
    for setup in request.setups
        setup.is_snippet || use_setup(worker, mod, setup.name)
    end
    return Base.invokelatest(run_in_debugger, adapter, worker, request, mod)
end
