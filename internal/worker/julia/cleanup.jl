# Restoring the process's settings and freeing memory after each item.

const LARGE_BYTES = 16 * 1024 * 1024
const MAX_OBJECTS_MEASURED = 1000

"The current settings of the process that an item may change, and that the next must find as they were."
struct Settings
    project::Union{String,Nothing}
    load_path::Vector{String}
    depot_path::Vector{String}
    arguments::Vector{String}
    logger::Logging.AbstractLogger
    log_level::Logging.LogLevel
    input::IO
    input_is_open::Bool
    gc_is_enabled::Bool

    function Settings()
        gc_is_enabled = GC.enable(true)
        GC.enable(gc_is_enabled)
        return new(project_setting(), copy(LOAD_PATH), copy(DEPOT_PATH), copy(ARGS), Logging.global_logger(), lowest_log_level(),
            stdin, isopen(stdin)::Bool, gc_is_enabled)
    end
end

function restore(settings::Settings)
    set_project(settings.project)
    append!(empty!(LOAD_PATH), settings.load_path)
    append!(empty!(DEPOT_PATH), settings.depot_path)
    append!(empty!(ARGS), settings.arguments)
    Logging.global_logger() === settings.logger || call_dynamically(Logging.global_logger, settings.logger)
    lowest_log_level() == settings.log_level || call_dynamically(Logging.disable_logging, settings.log_level - 1)
    # Ctrl-D at a terminal ends only one item's input.
    settings.input isa Base.TTY && call_dynamically(Base.reseteof, settings.input)
    if stdin !== settings.input || isopen(stdin) != settings.input_is_open
        call_dynamically(redirect_stdin, isopen(settings.input) ? settings.input : empty_input())
    end
    GC.enable(settings.gc_is_enabled)
    return nothing
end

"""
Set `mod`'s variables to `nothing`, since a module is never freed. Constants cannot be cleared.
A variable that a timer, a task or a callback in `statements` may still read is kept, unless it is large.
"""
function clear_globals(mod::Module, statements::Vector{Any})
    used_later = Set{Symbol}()
    for statement in statements
        add_names_used_later!(used_later, statement, false)
    end
    for name in names(mod; all=true)
        isdefined(mod, name) && !isconst(mod, name) || continue
        name in used_later && !(call_dynamically(is_large, getfield(mod, name))::Bool) && continue
        try
            clear_global(mod, name)
        catch
            # A typed global refuses `nothing`.
        end
    end
end

"Whether the first arrays and strings reachable from `value` are large. `Base.summarysize` visits all of them, which takes too long."
function is_large(@nospecialize(value::Any))
    found, seen, bytes = Any[value], IdDict{Any,Nothing}(), 0
    for object in found
        (haskey(seen, object) || object isa Union{Module,Task,Type}) && continue
        seen[object] = nothing
        room = MAX_OBJECTS_MEASURED - length(found)
        if object isa String
            bytes += sizeof(object)
        elseif object isa PlainArray
            bytes += sizeof(object)::Int
            isbitstype(eltype(object)) && continue
            for i in 1:min(length(object)::Int, room)
                isassigned(object, i) && push!(found, object[i])
            end
        elseif !isbitstype(typeof(object))
            for i in 1:min(nfields(object), room)
                isdefined(object, i) && push!(found, getfield(object, i))
            end
        end
    end
    return bytes > LARGE_BYTES
end
