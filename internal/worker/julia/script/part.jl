# Running a part of a script. Each `@testset` gets a guard around its body, and jlci says which bodies run.

"What a guard asks about. Any other process ignores it, and runs the body."
const Guard = Tuple{LineNumberNode,Bool}

"Whether jlci is to be asked about a set here. One in another task belongs to the set around that task."
is_asking(script::Script) = script.request.is_part && is_script_task(script) && script.whole_set === nothing

"Wait for jlci's answer to `question`."
function ask(script::Script, @nospecialize(question::Any))
    @locked script begin
        end_unwinding_sets(script)
        send(script, question)
    end
    answer = receive(script.attempt.worker.channel)
    answer === nothing && exit(1)
    return answer::Protocol.Answer
end

function current_set(script::Script)
    @locked script return find_open(script, enclosing_set())
    return nothing
end

"Whether the `@testset` that is being expanded could run. If not, its body need not be lowered or compiled."
function may_run(script::Script, arguments::Vector{Any}, place::LineNumberNode)
    is_asking(script) || return true
    name = ""
    for argument in arguments
        argument isa String && (name = argument)
    end
    parent = current_set(script)
    return ask(script, Protocol.SetExpands(parent=parent === nothing ? 0 : parent.id, name=name, file=file_of(place), line=place.line,
        included_file=current_file(script))).enters
end

"Whether the body of the set that has just started is to run."
@noinline function enters_set(script::Script, place::LineNumberNode, names_sets::Bool)
    seen = is_asking(script) ? current_set(script) : nothing
    seen === nothing && return true
    answer = ask(script, Protocol.SetReached(set=seen.id, file=file_of(place), line=place.line, included_file=current_file(script), names_sets=names_sets))
    answer.is_whole && (script.whole_set = seen)
    return answer.enters
end

"Put `guard` around the user's `body` in what `@testset` has expanded to. Julia 1.12 has a copy of the body there."
function add_guard!(@nospecialize(node::Any), body::Expr, guard::Guard)
    node isa Expr || return nothing
    for index in 1:length(node.args)
        part = node.args[index]
        if !Meta.isexpr(part, :escape)
            add_guard!(part, body, guard)
        elseif part.args[1] === body || Meta.isexpr(part.args[1], :block)
            node.args[index] = Expr(:if, Expr(:call, :(===), Expr(:call, :_check_testset, :DefaultTestSet, QuoteNode(guard)), nothing), part)
        end
    end
    return nothing
end

"Whether `node` has a test set or an `include` in it."
function names_sets(@nospecialize(node::Any))
    (node === :include || node === SET_MACROS[1] || node === SET_MACROS[2]) && return true
    node isa QuoteNode && return names_sets(node.value)
    node isa Expr || return false
    for part in node.args
        names_sets(part) && return true
    end
    return false
end

"Tell jlci that `file` is about to be evaluated."
function note_include(@nospecialize(mod::Any), file::String)
    script = SCRIPT[]::Script
    (script.request.is_part && is_script_task(script) && file != source_path()) || return nothing
    @locked script send(script, Protocol.FileIncluded(file=file, from=current_file(script)))
    return nothing
end
