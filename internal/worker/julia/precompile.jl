# Answering a few requests here puts the code that runs and reports tests into the package image.
# Without it a process's first failing test spends seconds compiling the code that prints it.
# Everything in the image lengthens a first run, so code that is seldom needed is called through `call_dynamically`.

const WORKLOAD_ITEMS = [
    "x = 1\n@test x + 1 == 2\n@test true\n@test 1.0 ≈ 1.0\n@test \"a\" == \"a\"\n@test !isempty([1])\n@test_broken false",
    "@testset \"a\" begin\n@test [1] == [1]\n@test_throws ErrorException error(\"a\")\nend\n@testset \"b\" for i in 1:2\n@test i > 0\nend",
    "@test 1 + 1 == 3\n@test false\n@test \"a\" == \"b\"\n@test [1, 2] == [1, 3]\n@test 1.0 ≈ 2.0\n@test isequal(1, 2)",
    "@testset \"a\" begin\n@test error(\"a\")\n@test_throws ArgumentError 1\nerror(\"b\")\nend\nerror(\"c\")",
    "check(x) = @test x == 1\ncheck(1)",
]

# The calls that a real worker makes and the workload does not, as `--trace-compile` shows them.
const EXTRA_SIGNATURES = Type[
    Tuple{typeof(serve)},
    Tuple{ExitHook},
    Tuple{typeof(write),Base.PipeEndpoint,Vector{UInt8}},
    Tuple{typeof(read!),Base.PipeEndpoint,Vector{UInt8}},
    Tuple{typeof(readline),Base.PipeEndpoint},
    Tuple{typeof(isequal),Test.DefaultTestSet,Test.DefaultTestSet},
]

function workload_requests()
    directory = pwd()
    code(text::String) = Protocol.Code(file=@__FILE__, line=1, text=text)
    setups = Protocol.ItemSetup[
        Protocol.ItemSetup(name="Snippet", is_snippet=true, snippet=code("y = 1")),
        Protocol.ItemSetup(name="Setup", is_snippet=false, snippet=code("")),
    ]
    requests = Any[
        Protocol.Activate(package_name="Test", package_dir=@__DIR__, is_retestitems=false, gc_between_items=false, log_level="info", init_file="",
            project=directory, load_path=LOAD_PATH, load_path_variable="", project_variable=""),
        Protocol.LoadPackage(used_in_main=false),
        Protocol.CheckSkip(working_dir=directory, condition=code("1 > 2")),
        Protocol.DefineSetup(working_dir=directory, name="Setup", body=code("const x = 1")),
    ]
    for text in WORKLOAD_ITEMS
        push!(requests, Protocol.RunItem(working_dir=directory, name="name", body=code(text), setups=setups, default_imports=true, failfast=false))
    end
    return requests
end

function run_workload()
    channel = ControlChannel(IOBuffer(), IOBuffer())
    for request in workload_requests()
        write_message(channel.requests::IOBuffer, request)
    end
    seekstart(channel.requests::IOBuffer)
    # Only a module of this package may be evaluated into while it precompiles.
    worker = Worker(channel, new_module(@__MODULE__, :Workload))
    settings = Settings()
    while (request = receive(channel)) !== nothing
        answer(worker, request)
        # The process that precompiles must keep its own environment.
        restore(settings)
    end
    foreach(precompile, EXTRA_SIGNATURES)
    return nothing
end

is_building_image() && keep_compiled_code(run_workload)
