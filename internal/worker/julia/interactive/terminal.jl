"A worker whose tests can use the terminal. It starts with the control channel as usual, and the terminal as `stderr`."
module Terminal

import Test
import ..JLCIWorker

const REPL_ID = Base.PkgId(Base.UUID("3fa0cd96-eef1-5676-8a61-b3b8758bbffb"), "REPL")

# As the worker's method for a pipe, in compat.jl.
function Base.show(output::Union{Base.TTY,IOContext{Base.TTY}}, result::Test.LogTestFailure)
    JLCIWorker.note_failure(Test.get_testset(), result)
    return invoke(show, Tuple{IO,Test.LogTestFailure}, output, result)
end

"Open the terminal for reading. macOS cannot poll `/dev/tty`, so Unix goes by the name of `stderr`'s device."
function open_keyboard()
    @static if Sys.iswindows()
        handle = Base.Filesystem.open("CONIN\$", Base.Filesystem.JL_O_RDWR).handle
    else
        name = ccall(:ttyname, Cstring, (Cint,), 2)
        flags = Base.Filesystem.JL_O_RDWR | Base.Filesystem.JL_O_NOCTTY
        descriptor = name == C_NULL ? Cint(-1) : ccall(:open, Cint, (Cstring, Cint), name, flags)
        # After `su` the device is another user's.
        handle = descriptor < 0 ? Libc.dup(RawFD(2)) : RawFD(descriptor)
    end
    return VERSION < v"1.1" ? Base.TTY(handle; readable=true) : Base.TTY(handle)
end

"""
Give `Base` a REPL that is not running. Debugger takes its terminal from that. And a Ctrl-C that finds
a finished task in the event loop is passed to the REPL's task, or else is fatal.
"""
function set_active_repl(REPL::Module)
    terminal = REPL.Terminals.TTYTerminal(get(ENV, "TERM", Sys.iswindows() ? "" : "dumb"), stdin, stdout, stderr)
    repl = REPL.LineEditREPL(terminal, get(stdout, :color, false), true)
    repl.history_file = false
    backend = REPL.REPLBackend(Channel(1), Channel(1), true)
    backend.backend_task = current_task()
    Core.eval(Base, :(global active_repl = $repl; global active_repl_backend = $backend))
    return nothing
end

function main()
    channel = JLCIWorker.take_standard_streams()
    redirect_stdin(open_keyboard())
    Base.invokelatest(set_active_repl, Base.require(REPL_ID))
    Base.invokelatest(JLCIWorker.serve, channel)
    return nothing
end

end

Terminal.main
