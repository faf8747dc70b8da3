# Every use of Julia's internals, chosen by feature.

const HAS_FAILFAST = isdefined(Test, :FailFastError)
const MEASURES_COMPILATION = isdefined(Base, :cumulative_compile_timing)
const PARSES_FROM_LINE = isdefined(Meta, :parseall) &&
    hasmethod(Meta.parseall, Tuple{String}, (:filename, :lineno))
const HAS_IMAGES = VERSION >= v"1.10-"
const PLACES_SEMICOLONS_EARLY = PARSES_FROM_LINE && Meta.parseall("a\nb; c").args[3].line == 1

# Without an image every process compiles the worker again, which takes longer than any optimization saves.
@static if !(:use_pkgimages in fieldnames(Base.JLOptions)) && isdefined(Base, :Experimental) && isdefined(Base.Experimental, Symbol("@optlevel"))
    Base.Experimental.@optlevel 0
end

"Infer a method once for all types of its `@nospecialize` arguments, on a Julia that can. This shortens precompilation."
macro infer_once(definition::Expr)
    return esc(isdefined(Base, Symbol("@nospecializeinfer")) ? :(Base.@nospecializeinfer $definition) : definition)
end

is_failfast(@nospecialize(err::Any)) =
    err isa LoadError ? is_failfast(err.error) : HAS_FAILFAST && err isa Test.FailFastError

# Test has no hook for a failure as it happens, and jlci must get it before a crash loses it.
# These methods are narrower than Test's own, so they replace nothing.
Test.record(set::Test.DefaultTestSet, result::Test.Fail) = record_failure(set, result)
Test.record(set::Test.DefaultTestSet, result::Test.Error) = record_failure(set, result)

Test.record(set::Test.FallbackTestSet, result::Test.Fail) = record_outside_test_sets(set, result)
Test.record(set::Test.FallbackTestSet, result::Test.Error) = record_outside_test_sets(set, result)

function record_outside_test_sets(set::Test.FallbackTestSet, result::Test.Result)
    # Test prints the failure, and throws this.
    note_failure(set, result) && runs_script() && shows_failures(SCRIPT[]) && throw(Test.FallbackTestSetException("There was an error during testing"))
    return invoke(Test.record, Tuple{Test.FallbackTestSet,Union{Test.Fail,Test.Error}}, set, result)
end

# Test's methods for a failed `@test_logs` cannot be narrowed, but each of them prints it first.
function Base.show(output::Union{Base.PipeEndpoint,IOContext{Base.PipeEndpoint}}, result::Test.LogTestFailure)
    note_failure(Test.get_testset(), result)
    return invoke(show, Tuple{IO,Test.LogTestFailure}, output, result)
end

const DEFAULT_RECORD_SIGNATURE = Tuple{Test.DefaultTestSet,Union{Test.Fail,Test.Error}}

record_and_print(set::Test.DefaultTestSet, result::Test.Result) = invoke(Test.record, DEFAULT_RECORD_SIGNATURE, set, result)

function record_silently(set::Test.DefaultTestSet, result::Test.Result)
    @static if !HAS_FAILFAST
        # This is all that Test's own method does besides printing.
        push!(set.results, result)
        return result
    elseif Test.TESTSET_PRINT_ENABLE isa Base.RefValue
        printing = Test.TESTSET_PRINT_ENABLE[]
        Test.TESTSET_PRINT_ENABLE[] = false
        try
            return record_and_print(set, result)
        finally
            Test.TESTSET_PRINT_ENABLE[] = printing
        end
    else
        return Base.ScopedValues.with(() -> record_and_print(set, result), Test.TESTSET_PRINT_ENABLE => false)
    end
end

"What a test set recorded, or `nothing` for a kind of test set that does not expose it."
function recorded_results(@nospecialize(set::Any))
    if isdefined(set, :results)
        results = getfield(set, :results)
        results isa AbstractVector && return results
    end
    @static if isdefined(Test, :results)
        results = Test.results(set)
        results === () || return results
    end
    return nothing
end

"The counts that a kind of test set gives Test, or `nothing` if it gives none."
function declared_counts(@nospecialize(set::Any), with_inner_sets::Bool)
    @static if isdefined(Test, :TestCounts)
        counts = try
            Test.get_test_counts(set)
        catch
            # Test asks only once the set has finished, which may not be yet.
            return nothing
        end
        counts.customized && return Protocol.Counts(
            counts.passes + with_inner_sets * counts.cumulative_passes, counts.fails + with_inner_sets * counts.cumulative_fails,
            counts.errors + with_inner_sets * counts.cumulative_errors, counts.broken + with_inner_sets * counts.cumulative_broken)
    end
    return nothing
end

"The value of a field that only some Julias or some types of set have, or `nothing`."
@infer_once optional_field(@nospecialize(set::Any), name::Symbol) = isdefined(set, name) ? getfield(set, name) : nothing

"The number of passes of a test set that counts them in place of keeping them, or `nothing`."
function counted_passes(@nospecialize(holder::Any))
    count = optional_field(holder, :n_passed)
    return count isa Int ? count : nothing
end

"End the test sets inside `set` that an exception has left open, which can happen on Julia 1.0."
function finish_open_test_sets(set::Test.AbstractTestSet)
    @static if isdefined(Test, :pop_testset)
        while Test.get_testset() !== set && Test.get_testset_depth() > 2
            inner = Test.pop_testset()
            inner isa Test.DefaultTestSet && Test.finish(inner)
        end
    end
    return nothing
end

description(@nospecialize(set::Any)) =
    isdefined(set, :description) ? string(getfield(set, :description)) : string(nameof(typeof(set)))

"The exception and stack trace that a test set caught outside any `@test`, else `nothing`."
exception_outside_test(@nospecialize(result::Any)) =
    result isa Test.Error && result.test_type === :nontest_error ? string(result.backtrace) : nothing

function source_of(@nospecialize(result::Any))
    source = isdefined(result, :source) ? getfield(result, :source) : nothing
    return source isa LineNumberNode ? source : NOWHERE
end

"The top-level statements of `text`, with their line numbers, or `nothing` where a syntax error would have none."
function parse_statements(text::String, file::String, line::Int)
    @static if PARSES_FROM_LINE
        statements = Meta.parseall(text; filename=file, lineno=line).args
        PLACES_SEMICOLONS_EARLY && place_semicolons!(statements, text, line)
        return statements
    else
        block = Base.parse_input_line(string("\n"^(line - 1), "begin ", text, "\nend"); filename=file)
        Meta.isexpr(block, :toplevel) && (block = block.args[end])
        return Meta.isexpr(block, :block) ? block.args : nothing
    end
end

"Julia 1.10 gives `a; b` the line on which the statement before it ends. Move it to the next line that has code."
function place_semicolons!(statements::Vector{Any}, text::String, first_line::Int)
    any(statement -> Meta.isexpr(statement, :toplevel), statements) || return
    has_code = Bool[!occursin(r"^\s*(#|$)", line) for line in split(text, '\n')]
    for index in 2:length(statements)
        place = statements[index-1]
        (place isa LineNumberNode && Meta.isexpr(statements[index], :toplevel)) || continue
        found = findnext(has_code, place.line - first_line + (index == 2 ? 1 : 2))
        found === nothing || (statements[index-1] = LineNumberNode(first_line + found - 1, place.file))
    end
end

"Give a statement the REPL's scope rules, under which a loop assigns to a global."
function with_soft_scope(@nospecialize(statement::Any))
    statement isa Expr || return statement
    statement.head === :toplevel && return Expr(:toplevel, map(with_soft_scope, statement.args)...)
    only_at_top = statement.head in (:module, :using, :import, :export, :public, :global, :meta, :error, :incomplete)
    return only_at_top ? statement : Expr(:block, Expr(:softscope, true), statement)
end

"`display` keeps using the stream that was `stdout` when Julia started."
point_display_at_stdout() = Base.Multimedia.reinit_displays()

"The file that a relative `include` starts from, or `nothing`."
source_path() = get(task_local_storage(), :SOURCE_PATH, nothing)
set_source_path(file::Union{String,Nothing}) = file === nothing ? delete!(task_local_storage(), :SOURCE_PATH) : task_local_storage(:SOURCE_PATH, file)

"Tell those who follow every `include`, such as Revise, of a file that jlci evaluates itself."
call_include_hooks(mod::Module, file::String) = foreach(hook -> Base.invokelatest(hook, mod, file), Base.include_callbacks)

"Have `hook` called with the module and the file of each `include`."
add_include_hook(hook::Function) = push!(Base.include_callbacks, hook)

"Whether `f` is the `include` that Julia gave `mod`, with no method of the user's."
function is_standard_include(mod::Module, @nospecialize(f::Any))
    f === getfield(mod, :include) || return false
    parentmodule(typeof(f)) === mod || return Base.moduleroot(parentmodule(typeof(f))) === Base
    # Before Julia 1.12 each module has functions of its own for these two, which are placed at its first line.
    return mod !== Main && length(methods(f)) == length(methods(include)) && which(f, Tuple{String}).line == which(getfield(mod, :eval), Tuple{Expr}).line
end

"The exceptions that this task is handling, on a Julia that can say."
handled_exceptions() = @static isdefined(Base, :current_exceptions) ? Any[entry[1] for entry in Base.current_exceptions()] :
    isdefined(Base, :catch_stack) ? Any[entry[1] for entry in Base.catch_stack()] : Any[]

"Under `--color=yes` the standard streams are pipes inside an `IOContext`."
without_context(stream::IO) = stream isa IOContext ? stream.io : stream

"Write to a pipe without letting another task run, where the system allows that."
function write_without_yielding(stream::IO, text::String)
    (Sys.iswindows() || !(stream isa Base.PipeEndpoint)) && return (write(stream, text); nothing)
    descriptor, written = Base._fd(stream), 0
    while written < sizeof(text)
        count = GC.@preserve text ccall(:write, Cssize_t, (RawFD, Ptr{UInt8}, Csize_t), descriptor, pointer(text) + written, sizeof(text) - written)
        count < 0 && (Libc.errno() in (Libc.EAGAIN, Libc.EINTR) ? Libc.systemsleep(0.001) : systemerror("write", true))
        written += max(count, 0)
    end
    return nothing
end

project_setting() = @static isdefined(Base, :ACTIVE_PROJECT) ? Base.ACTIVE_PROJECT[] : nothing
set_project(project::Union{String,Nothing}) = (Base.ACTIVE_PROJECT[] = project)

"The lowest level that `disable_logging` has left on."
function lowest_log_level()
    level = Base.CoreLogging._min_enabled_level[]
    return level isa Logging.LogLevel ? level : Logging.LogLevel(level)
end

const PlainArray = isdefined(Core, :Memory) ? Union{Array,Core.Memory} : Array

clear_global(mod::Module, name::Symbol) =
    @static isdefined(Core, :setglobal!) ? Core.setglobal!(mod, name, nothing) : Core.eval(mod, Expr(:(=), name, nothing))

exit_hook_count() = length(Base.atexit_hooks)

"Running totals for the process. Times are in nanoseconds, and those of compilation are 0 unless `MEASURES_COMPILATION`."
function counters()
    gc = Base.gc_num()
    compile, recompile = @static MEASURES_COMPILATION ? Base.cumulative_compile_time_ns() : (0, 0)
    return (allocated_bytes=Int64(Base.gc_bytes()), allocations=Int64(gc.malloc + gc.realloc + gc.poolalloc + gc.bigalloc),
        gc_time=gc.total_time % Int64, compile_time=compile % Int64, recompile_time=recompile % Int64)
end

start_compile_timing() = @static MEASURES_COMPILATION ? Base.cumulative_compile_timing(true) : nothing

"Print where a waiting task is, in the form of a signal's backtrace, on a Julia that can."
function print_backtrace(task::Task)
    try
        ccall(:jlbacktracet, Cvoid, (Any,), task)
    catch
    end
end

"Call rarely used code without compiling it along with its caller, which keeps the precompiled image small."
@infer_once call_dynamically(@nospecialize(f::Function), @nospecialize(arguments::Any...)) = Base.invokelatest(f, arguments...)

"Whether this process is precompiling, on a Julia that keeps machine code when it does."
is_building_image() = :use_pkgimages in fieldnames(Base.JLOptions) && ccall(:jl_generating_output, Cint, ()) == 1

"Run `workload`, and keep in the package image even the code that it reaches only by dynamic dispatch."
function keep_compiled_code(workload::Function)
    can_tag = try
        ccall(:jl_tag_newly_inferred_enable, Cvoid, ())
        true
    catch
        false
    end
    Base.invokelatest(workload)
    can_tag && ccall(:jl_tag_newly_inferred_disable, Cvoid, ())
    return nothing
end
