# Answering a few requests here puts the code that runs and reports tests into the package image.
# Without it a process's first failing test spends seconds compiling the code that prints it.
# Everything in the image lengthens a first run, so code that is seldom needed is called through `seldom`.

const WORKLOAD_ITEMS = [
    "x = 1\n@test x + 1 == 2\n@test true\n@test 1.0 ≈ 1.0\n@test \"a\" == \"a\"\n@test !isempty([1])\n@test_broken false",
    "@testset \"a\" begin\n@test [1] == [1]\n@test_throws ErrorException error(\"a\")\nend\n@testset \"b\" for i in 1:2\n@test i > 0\nend",
    "@test 1 + 1 == 3\n@test false\n@test \"a\" == \"b\"\n@test [1, 2] == [1, 3]\n@test 1.0 ≈ 2.0\n@test isequal(1, 2)",
    "@testset \"a\" begin\n@test error(\"a\")\n@test_throws ArgumentError 1\nerror(\"b\")\nend\nerror(\"c\")",
    "check(x) = @test x == 1\ncheck(1)",
]

# Calls that a real worker makes and the workload does not, as `--trace-compile` shows them.
const UNREACHED_CALLS = Type[
    Tuple{typeof(serve)},
    Tuple{ExitHook},
    Tuple{typeof(write),Base.PipeEndpoint,Vector{UInt8}},
    Tuple{typeof(read!),Base.PipeEndpoint,Vector{UInt8}},
    Tuple{typeof(readline),Base.PipeEndpoint},
]

function run_workload()
    replies = IOBuffer()
    # Only a module of this package may be evaluated into while it precompiles.
    session = Session(ControlChannel(replies, replies), new_module(@__MODULE__, :Workload))
    session.package, session.package_dir = :Test, @__DIR__
    directory, file = pwd(), @__FILE__
    answer(session, String["load", "false"])
    answer(session, String["skip", directory, file, "1", "1 > 2"])
    answer(session, String["setup", directory, "Setup", file, "1", "const x = 1"])
    for text in WORKLOAD_ITEMS
        answer(session, String["item", directory, "name", file, "1", text, "true", "false", "true", file, "1", "y = 1", "false", "Setup"])
    end
    seekstart(replies)
    receive(session.channel)
    foreach(precompile, UNREACHED_CALLS)
    return nothing
end

is_building_image() && keep_compiled_code(run_workload)
