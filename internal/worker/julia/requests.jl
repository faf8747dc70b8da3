# One function per request. requests.go builds the same fields in the same order.

take_flag!(fields::Vector{String}) = popfirst!(fields) == "true"
take_code!(fields::Vector{String}) = Code(popfirst!(fields), parse(Int, popfirst!(fields)), popfirst!(fields))

function answer(session::Session, fields::Vector{String})
    send(session.channel, "started")
    kind = popfirst!(fields)
    outcome = kind == "item" ? run_item(session, fields) :
        kind == "setup" ? define_setup(session, fields) :
        kind == "skip" ? check_skip(session, fields) :
        kind == "load" ? load_package(session, fields) :
        kind == "activate" ? activate(session, fields) :
        kind == "memory" ? measure_memory() : error("unknown request ", kind)
    # The outcome goes first: from here on other tasks get their turn, and one may never give it back.
    send(session.channel, String["done", outcome...])
    can_print = settle_output(session)
    isempty(TASK_FAILURES) || seldom(report_task_failures, session, kind == "item")
    send(session.channel, "idle", string(can_print))
    kind == "item" && session.collect_garbage && GC.gc()
    return nothing
end

function activate(session::Session, fields::Vector{String})
    session.package = Symbol(popfirst!(fields))
    session.package_dir = popfirst!(fields)
    session.is_retestitems = take_flag!(fields)
    session.collect_garbage = take_flag!(fields)
    log_level, init_file = popfirst!(fields), popfirst!(fields)
    set_project(popfirst!(fields))
    ENV["JULIA_LOAD_PATH"] = popfirst!(fields)
    given_project = popfirst!(fields)
    isempty(given_project) || (ENV["JULIA_PROJECT"] = given_project)
    append!(empty!(LOAD_PATH), fields)
    set_log_level(session, log_level)
    start_compile_timing()
    return run_attempt(session, "worker start", false) do _
        isempty(init_file) || Base.include(Main, init_file)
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

function load_package(session::Session, fields::Vector{String})
    used_in_main = take_flag!(fields)
    return run_attempt(session, String(session.package), false) do _
        use(used_in_main ? Main : new_module(session.host, gensym()), session.package)
        return nothing
    end
end

function check_skip(session::Session, fields::Vector{String})
    directory, condition = popfirst!(fields), take_code!(fields)
    return run_attempt(session, "skip", false) do attempt
        cd(directory)
        mod = new_module(session.host, gensym())
        skip = evaluate(attempt, mod, condition, session.is_retestitems)
        skip isa Expr && (skip = Core.eval(mod, skip))
        skip isa Bool || error("`skip` must be a Bool, but it is a ", typeof(skip))
        return skip ? :skip : nothing
    end
end

function define_setup(session::Session, fields::Vector{String})
    directory, name, body = popfirst!(fields), popfirst!(fields), take_code!(fields)
    return run_attempt(session, name, false) do attempt
        cd(directory)
        mod = new_module(session.setups, Symbol(name))
        evaluate(attempt, mod, body, false)
        # ReTestItems evaluates a whole `module`, which ends with a call of this. TestItemRunner does not.
        session.is_retestitems && Core.eval(mod, :($(Expr(:isdefined, :__init__)) && __init__()))
        return nothing
    end
end

function run_item(session::Session, fields::Vector{String})
    directory, name, body = popfirst!(fields), popfirst!(fields), take_code!(fields)
    default_imports, failfast = take_flag!(fields), take_flag!(fields)
    before, exit_hooks, evaluated = Settings(), exit_hook_count(), Any[]
    mod = new_module(session.host, gensym())
    outcome = run_attempt(session, name, failfast) do attempt
        attempt.evaluated = evaluated
        cd(directory)
        default_imports && Core.eval(mod, Expr(:using, Expr(:., :Test), Expr(:., session.package)))
        while !isempty(fields)
            if take_flag!(fields)
                evaluate(attempt, mod, take_code!(fields), session.is_retestitems)
            else
                use(mod, :., :., nameof(session.setups), Symbol(popfirst!(fields)))
            end
        end
        evaluate(attempt, mod, body, session.is_retestitems)
        return nothing
    end
    restore(before)
    # A hook may reach the variables through code that jlci has not seen, such as an included file.
    exit_hook_count() > exit_hooks || Base.invokelatest(release_globals, mod, evaluated)
    return outcome
end

measure_memory() = String["passed", string(1 - Sys.free_memory() / Sys.total_memory())]
