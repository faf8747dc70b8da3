# Running an item in the user's DebugAdapter, which serves an editor's debugger on a pipe.

const DEBUG_ADAPTER = Base.PkgId(Base.UUID("17994d07-08fe-42cc-bc1b-7af499b1ea47"), "DebugAdapter")
const HOW_TO_INSTALL = "run `import Pkg; Pkg.add(\"DebugAdapter\")` in the default environment of Julia $(VERSION.major).$(VERSION.minor)"
"A variable that is set after the last statement of a piece of code. A debugger can leave before that without any error."
const END_MARK = :__jlci_reached_the_end__
"How long a debugger has to disconnect after the item's end."
const DISCONNECT_SECONDS = 2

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
function feed_session(adapter::Module, session::Any, mod::Module, pieces::Vector{Protocol.Code}, has_sent_terminated::Ref{Bool})
    for (index, code) in enumerate(pieces)
        text = string("\n"^(code.line - 1), code.text, "\n", END_MARK, " = ", index)
        if index == length(pieces)
            adapter.debug_code(session, mod, text, code.file)
            has_sent_terminated[] = true
        else
            # Told that the program has ended, a debugger disconnects.
            adapter.debug_code(session, mod, text, code.file; notify_termination=false)
        end
        Base.invokelatest(pieces_ended, mod) == index || break
    end
    return nothing
end

pieces_ended(mod::Module) = isdefined(mod, END_MARK) ? getfield(mod, END_MARK)::Int : 0

is_connected(connection::IO) = isopen(connection) && isreadable(connection)

"DebugAdapter would wait for ever for a debugger that has gone without a word."
function end_with_connection(adapter::Module, session::Any, connection::IO)
    while is_connected(connection)
        sleep(0.1)
    end
    return adapter.terminate(session)
end

"DebugAdapter does not tell of the end if the code throws. The event goes through its queue, since it may be in the middle of another message."
function send_terminated(adapter::Module, session::Any)
    try
        adapter.DAPRPC.send(session.endpoint, adapter.terminated_notification_type, adapter.TerminatedEventArguments(false))
    catch
        # The debugger has gone, or these internals have changed. The connection is soon closed anyway.
    end
    return nothing
end

"Return `:skip` if the debugger left before the item's end."
function run_in_debugger(adapter::Module, connection::IO, mod::Module, pieces::Vector{Protocol.Code})
    session, problem, has_sent_terminated = adapter.DebugSession(connection), Ref{Any}(nothing), Ref(false)
    @async try
        feed_session(adapter, session, mod, pieces, has_sent_terminated)
    catch err
        problem[] = err
    finally
        close(session)
    end
    @async end_with_connection(adapter, session, connection)
    try
        # The code runs in the task that runs the session. Only this one has the item's test set.
        run(session)
    catch
        is_connected(connection) && rethrow()
    finally
        # That lets the feeding task take note of a piece that has just ended.
        yield()
        has_sent_terminated[] || send_terminated(adapter, session)
        Timer(_ -> close(connection), DISCONNECT_SECONDS)
    end
    problem[] === nothing || throw(problem[])
    return Base.invokelatest(pieces_ended, mod) == length(pieces) ? nothing : :skip
end

function has_syntax_error(code::Protocol.Code)
    statements = parse_statements(code.text, code.file, code.line)
    return statements === nothing || any(has_parse_error, statements)
end

function load_and_debug(attempt::Attempt, request::Protocol.RunItem, mod::Module)
    adapter, pieces = load_debug_adapter(), Protocol.Code[]
    for setup in request.setups
        setup.is_snippet ? push!(pieces, setup.snippet) : use_setup(attempt.worker, mod, setup.name)
    end
    push!(pieces, request.body)
    # DebugAdapter would not say where it is.
    any(has_syntax_error, pieces) && return foreach(code -> evaluate(attempt, mod, code, false), pieces)
    connection = Base.invokelatest(accept_debugger, adapter, attempt.worker, request.debug_pipe)
    return Base.invokelatest(run_in_debugger, adapter, connection, mod, pieces)
end
