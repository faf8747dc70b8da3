# Running a small script here puts the code that watches and reports test sets into the package image.

# Test's methods cannot be replaced while precompiling, so the script calls their replacements itself.
const WORKLOAD_SCRIPT = raw"""
using Test
function watched(body, name)
    Test._check_testset(Test.DefaultTestSet, LineNumberNode(1, Symbol(@__FILE__)))
    set = Test.DefaultTestSet(name)
    parentmodule(@__MODULE__).push_watched_set(set)
    body()
    parentmodule(@__MODULE__).pop_watched_set()
    Test.finish(set)
end
@test 1 + 1 == 2
@test_broken false
watched("a") do
    watched(() -> (@test true; @test 1.0 ≈ 1.0; @test "a" == "a"; @test [1] == [1]; @test !isempty([1])), "b")
    @test_throws ErrorException error("a")
    @test_broken false
end
if true
    @testset "c" begin
        @testset "c" begin @test true end
    end
    @testset "d$i" for i in 1:2
        @test i > 0
    end
end
module Inner
x = 1
end
watched("e") do
    @test 1 + 1 == 3; @test false; @test "a" == "b"; @test [1, 2] == [1, 3]; @test 1.0 ≈ 2.0
    watched(() -> @test(error("a")), "f")
end
error("b")
"""

"The calls that a real worker makes and the workload does not, as `--trace-compile` shows them."
script_signatures() = Type[
    Tuple{typeof(run_script),Worker,Protocol.RunScript},
    Tuple{typeof(before_script_exits),Script},
    Tuple{Includer,String},
    Tuple{typeof(is_standard_include),Module,Any},
    Tuple{typeof(Test.record),Test.DefaultTestSet,Test.Pass},
    Tuple{typeof(set_source_path),Nothing},
    Tuple{Type{Includer},Script,Module,Any},
    Tuple{typeof(write_without_yielding),Base.PipeEndpoint,String},
]

function run_workload()
    directory = mktempdir()
    file = joinpath(directory, "runtests.jl")
    write(file, WORKLOAD_SCRIPT)
    worker = workload_worker(Any[workload_activation(directory)])
    request = Protocol.RunScript(file=file, text="", marker="", skips_item_runner=false, is_part=false, failfast=false, seed=1)
    buffer = IOBuffer()
    write_message(buffer, request)
    script = SCRIPT[] = Script(worker, read_message(seekstart(buffer), Protocol.REQUESTS))
    # Test prints its summaries to a pipe, as in a real worker.
    pipe = Pipe()
    Base.link_pipe!(pipe; reader_supports_async=true, writer_supports_async=true)
    worker.output = script.output = pipe.in
    redirect_stdout(() -> evaluate_script(script, worker.item_parent), pipe.in)
    close(pipe)
    SCRIPT[] = nothing
    rm(directory; recursive=true)
    foreach(precompile, script_signatures())
    return nothing
end
