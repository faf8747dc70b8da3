# Answering a few requests here puts the code that runs and reports tests into the package image.
# Without it a process's first failing test spends seconds compiling the code that prints it.
# Everything in the image lengthens a first run, so code that is seldom needed is called through `call_dynamically`.

# The calls that a real worker makes and the workload does not, as `--trace-compile` shows them.
const EXTRA_SIGNATURES = Type[
    Tuple{typeof(serve)},
    Tuple{ExitHook},
    Tuple{typeof(write),Base.PipeEndpoint,Vector{UInt8}},
    Tuple{typeof(read!),Base.PipeEndpoint,Vector{UInt8}},
    Tuple{typeof(readline),Base.PipeEndpoint},
    Tuple{typeof(isequal),Test.DefaultTestSet,Test.DefaultTestSet},
]

workload_activation(package_dir::String) =
    Protocol.Activate(package_name="Test", package_dir=package_dir, is_retestitems=false, gc_between_items=false, log_level="info", init_file="",
        arguments=ARGS, project=pwd(), load_path=LOAD_PATH, load_path_variable="", project_variable="", images=String[], image_notes="")

"A worker that has answered `requests`."
function workload_worker(requests::Vector{Any})
    channel = ControlChannel(IOBuffer(), IOBuffer())
    for request in requests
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
    return worker
end

is_building_image() && keep_compiled_code() do
    run_workload()
    foreach(precompile, EXTRA_SIGNATURES)
    HAS_IMAGES && foreach(precompile, image_signatures())
end
