# One function for each request.

function answer(session::Session, @nospecialize(request::Any))
    send(session.channel, Protocol.Started())
    is_item = request isa Protocol.RunItem
    response = request isa Protocol.MeasureMemory ? seldom(measure_memory) : Protocol.Finished(outcome=run_request(session, request))
    # The outcome goes first: from here on other tasks can run, and one may never yield.
    send(session.channel, response)
    can_print = settle_output(session)
    isempty(TASK_FAILURES) || seldom(report_task_failures, session, is_item)
    send(session.channel, Protocol.Idle(can_print=can_print))
    is_item && session.collect_garbage && GC.gc()
    return nothing
end

run_request(session::Session, @nospecialize(request::Any)) =
    request isa Protocol.RunItem ? run_item(session, request) :
    request isa Protocol.DefineSetup ? define_setup(session, request) :
    request isa Protocol.CheckSkip ? check_skip(session, request) :
    request isa Protocol.LoadPackage ? load_package(session, request) :
    request isa Protocol.Activate ? activate(session, request) : malformed("it is not a request to run code")

function activate(session::Session, request::Protocol.Activate)
    session.package = Symbol(request.package_name)
    session.package_dir = request.package_dir
    session.is_retestitems = request.is_retestitems
    session.collect_garbage = request.gc_between_items
    set_project(request.project)
    ENV["JULIA_LOAD_PATH"] = request.load_path_variable
    isempty(request.project_variable) || (ENV["JULIA_PROJECT"] = request.project_variable)
    append!(empty!(LOAD_PATH), request.load_path)
    set_log_level(session, request.log_level)
    start_compile_timing()
    return run_attempt(session, "worker start", false) do _
        isempty(request.init_file) || Base.include(Main, request.init_file)
        return nothing
    end
end

function set_log_level(session::Session, level::String)
    if level == "debug"
        # A logger at debug level would also show everything that Base logs about loading code.
        ENV["JULIA_DEBUG"] = join(filter(!isempty, [get(ENV, "JULIA_DEBUG", ""), "Main", String(session.package)]), ',')
    elseif level != "info"
        Logging.global_logger(Logging.ConsoleLogger(stderr, level == "warn" ? Logging.Warn : Logging.Error))
    end
    return nothing
end

function load_package(session::Session, request::Protocol.LoadPackage)
    return run_attempt(session, String(session.package), false) do _
        use(request.used_in_main ? Main : new_module(session.host, gensym()), session.package)
        return nothing
    end
end

function check_skip(session::Session, request::Protocol.CheckSkip)
    return run_attempt(session, "skip", false) do attempt::Attempt
        cd(request.working_dir)
        mod = new_module(session.host, gensym())
        skip = evaluate(attempt, mod, request.condition, session.is_retestitems)
        skip isa Expr && (skip = Core.eval(mod, skip))
        skip isa Bool || error("`skip` must be a Bool, but it is a ", typeof(skip))
        return skip ? :skip : nothing
    end
end

function define_setup(session::Session, request::Protocol.DefineSetup)
    return run_attempt(session, request.name, false) do attempt::Attempt
        cd(request.working_dir)
        mod = new_module(session.setups, Symbol(request.name))
        evaluate(attempt, mod, request.body, false)
        # ReTestItems evaluates a whole `module`, which ends with a call of this. TestItemRunner does not.
        session.is_retestitems && Core.eval(mod, :($(Expr(:isdefined, :__init__)) && __init__()))
        return nothing
    end
end

function run_item(session::Session, request::Protocol.RunItem)
    before, exit_hooks, evaluated = Settings(), exit_hook_count(), Any[]
    mod = new_module(session.host, gensym())
    outcome = run_attempt(session, request.name, request.failfast) do attempt::Attempt
        attempt.evaluated = evaluated
        cd(request.working_dir)
        request.default_imports && Core.eval(mod, Expr(:using, Expr(:., :Test), Expr(:., session.package)))
        for setup in request.setups
            if setup.is_snippet
                evaluate(attempt, mod, setup.snippet, session.is_retestitems)
            else
                use(mod, :., :., nameof(session.setups), Symbol(setup.name))
            end
        end
        evaluate(attempt, mod, request.body, session.is_retestitems)
        return nothing
    end
    restore(before)
    # A hook may reach the variables through code that jlci has not seen, such as an included file.
    exit_hook_count() > exit_hooks || Base.invokelatest(release_globals, mod, evaluated)
    return outcome
end

measure_memory() = Protocol.Memory(free_bytes=Sys.free_memory(), total_bytes=Sys.total_memory())
