# One function for each request.

function answer(worker::Worker, @nospecialize(request::Any))
    send(worker.channel, Protocol.Started())
    is_item = request isa Protocol.RunItem
    response = request isa Protocol.MeasureMemory ? call_dynamically(measure_memory) : Protocol.Finished(outcome=run_request(worker, request))
    # The outcome goes first: from here on other tasks can run, and one may never yield.
    send(worker.channel, response)
    can_print = restore_output(worker)
    isempty(TASK_FAILURES) || call_dynamically(report_task_failures, worker, is_item)
    send(worker.channel, Protocol.Idle(can_print=can_print))
    is_item && worker.gc_between_items && GC.gc()
    return nothing
end

run_request(worker::Worker, @nospecialize(request::Any)) =
    request isa Protocol.RunItem ? run_item(worker, request) :
    request isa Protocol.DefineSetup ? define_setup(worker, request) :
    request isa Protocol.CheckSkip ? check_skip(worker, request) :
    request isa Protocol.LoadPackage ? load_package(worker, request) :
    request isa Protocol.Reload ? call_dynamically(reload, worker, request)::Protocol.Outcome :
    request isa Protocol.Activate ? activate(worker, request) : malformed("it is not a request to run code")

function activate(worker::Worker, request::Protocol.Activate)
    worker.package = Symbol(request.package_name)
    worker.package_dir = request.package_dir
    worker.is_retestitems = request.is_retestitems
    worker.gc_between_items = request.gc_between_items
    set_project(isempty(request.project) ? nothing : request.project)
    append!(empty!(ARGS), request.arguments)
    ENV["JULIA_LOAD_PATH"] = request.load_path_variable
    isempty(request.project_variable) || (ENV["JULIA_PROJECT"] = request.project_variable)
    append!(empty!(LOAD_PATH), request.load_path)
    set_log_level(worker, request.log_level)
    start_compile_timing()
    isempty(request.image_notes) || start_compile_cache(request)
    return run_attempt(worker, "worker start", false) do _::Attempt
        isempty(request.init_file) || Base.include(Main, request.init_file)
        return nothing
    end
end

function start_compile_cache(request::Protocol.Activate)
    try
        call_dynamically(start_loading_images, request.images, request.image_notes, request.package_name, request.package_dir)
    catch
        # A Julia whose code loading has changed runs the tests without the cache.
    end
    return nothing
end

function set_log_level(worker::Worker, level::String)
    if level == "debug"
        # A logger at debug level would also show everything that Base logs about loading code.
        ENV["JULIA_DEBUG"] = join(filter(!isempty, [get(ENV, "JULIA_DEBUG", ""), "Main", String(worker.package)]), ',')
    elseif level != "info"
        Logging.global_logger(Logging.ConsoleLogger(stderr, level == "warn" ? Logging.Warn : Logging.Error))
    end
    return nothing
end

function load_package(worker::Worker, request::Protocol.LoadPackage)
    return run_attempt(worker, String(worker.package), false) do _::Attempt
        eval_using(request.used_in_main ? Main : new_module(worker.item_parent, gensym()), worker.package)
        return nothing
    end
end

function check_skip(worker::Worker, request::Protocol.CheckSkip)
    Random.seed!(request.seed)
    return run_attempt(worker, "skip", false) do attempt::Attempt
        cd(request.working_dir)
        mod = new_module(worker.item_parent, gensym())
        skip = evaluate(attempt, mod, request.condition, worker.is_retestitems)
        skip isa Expr && (skip = Core.eval(mod, skip))
        skip isa Bool || error("`skip` must be a Bool, but it is a ", typeof(skip))
        return skip ? :skip : nothing
    end
end

function define_setup(worker::Worker, request::Protocol.DefineSetup)
    Random.seed!(request.seed)
    return run_attempt(worker, request.name, false) do attempt::Attempt
        cd(request.working_dir)
        mod = new_module(worker.setup_parent, Symbol(request.name))
        evaluate(attempt, mod, request.body, false)
        # ReTestItems evaluates a whole `module`, which ends with a call of this. TestItemRunner does not.
        worker.is_retestitems && Core.eval(mod, :($(Expr(:isdefined, :__init__)) && __init__()))
        return nothing
    end
end

function run_item(worker::Worker, request::Protocol.RunItem)
    before, exit_hooks, evaluated = Settings(), exit_hook_count(), Any[]
    mod = new_module(worker.item_parent, gensym())
    outcome = attempt_item(worker, request, mod, evaluated)
    restore(before)
    # A hook may reach the variables through code that jlci has not seen, such as an included file.
    exit_hook_count() > exit_hooks || Base.invokelatest(clear_globals, mod, evaluated)
    return outcome
end

"Evaluate an item in `mod`, and add its top-level statements to `evaluated`."
function attempt_item(worker::Worker, request::Protocol.RunItem, mod::Module, evaluated::Vector{Any})
    Random.seed!(request.seed)
    return run_attempt(worker, request.name, request.failfast) do attempt::Attempt
        attempt.evaluated = evaluated
        cd(request.working_dir)
        request.default_imports && Core.eval(mod, Expr(:using, Expr(:., :Test), Expr(:., worker.package)))
        isempty(request.debug_pipe) || return call_dynamically(debug_item, attempt, request, mod)
        for setup in request.setups
            setup.is_snippet ? evaluate(attempt, mod, setup.snippet, worker.is_retestitems) : use_setup(worker, mod, setup.name)
        end
        evaluate(attempt, mod, request.body, worker.is_retestitems)
        return nothing
    end
end

use_setup(worker::Worker, mod::Module, name::String) = eval_using(mod, :., :., nameof(worker.setup_parent), Symbol(name))

"The function that `interactive/debugger.jl` ends with, once that has been loaded."
const DEBUG_ITEM = Ref{Any}(nothing)

function debug_item(attempt::Attempt, request::Protocol.RunItem, mod::Module)
    DEBUG_ITEM[] === nothing && (DEBUG_ITEM[] = Base.include(@__MODULE__, joinpath(@__DIR__, "interactive", "debugger.jl")))
    return Base.invokelatest(DEBUG_ITEM[], attempt, request, mod)
end

measure_memory() = Protocol.Memory(free_bytes=Sys.free_memory(), total_bytes=Sys.total_memory())
