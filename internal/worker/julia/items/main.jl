# What a worker for test items runs while it precompiles.

const WORKLOAD_ITEMS = [
    "x = 1\n@test x + 1 == 2\n@test true\n@test 1.0 ≈ 1.0\n@test \"a\" == \"a\"\n@test !isempty([1])\n@test_broken false",
    "@testset \"a\" begin\n@test [1] == [1]\n@test_throws ErrorException error(\"a\")\nend\n@testset \"b\" for i in 1:2\n@test i > 0\nend",
    "@test 1 + 1 == 3\n@test false\n@test \"a\" == \"b\"\n@test [1, 2] == [1, 3]\n@test 1.0 ≈ 2.0\n@test isequal(1, 2)",
    "@testset \"a\" begin\n@test error(\"a\")\n@test_throws ArgumentError 1\nerror(\"b\")\nend\nerror(\"c\")",
    "check(x) = @test x == 1\ncheck(1)",
]

function run_workload()
    directory = pwd()
    code(text::String) = Protocol.Code(file=@__FILE__, line=1, text=text)
    setups = Protocol.ItemSetup[
        Protocol.ItemSetup(name="Snippet", is_snippet=true, snippet=code("y = 1")),
        Protocol.ItemSetup(name="Setup", is_snippet=false, snippet=code("")),
    ]
    requests = Any[
        workload_activation(String(@__DIR__)),
        Protocol.LoadPackage(used_in_main=false),
        Protocol.CheckSkip(working_dir=directory, condition=code("1 > 2"), seed=1),
        Protocol.DefineSetup(working_dir=directory, name="Setup", body=code("const x = 1"), seed=1),
    ]
    for text in WORKLOAD_ITEMS
        push!(requests, Protocol.RunItem(working_dir=directory, name="name", body=code(text), setups=setups, default_imports=true, failfast=false, seed=1,
            debug_pipe=""))
    end
    workload_worker(requests)
    return nothing
end
