# The messages between jlci and a worker. protocol/messages.go declares the same ones, and says what each field means.
module Protocol

using Base: @kwdef

@kwdef struct Activate
    package_name::String
    package_dir::String
    is_retestitems::Bool
    gc_between_items::Bool
    log_level::String
    init_file::String
    arguments::Vector{String}
    project::String
    load_path::Vector{String}
    load_path_variable::String
    project_variable::String
    images::Vector{String}
    image_notes::String
end

@kwdef struct LoadPackage
    used_in_main::Bool
end

@kwdef struct Code
    file::String
    line::Int
    text::String
end

@kwdef struct CheckSkip
    working_dir::String
    condition::Code
    seed::Int64
end

@kwdef struct DefineSetup
    working_dir::String
    name::String
    body::Code
    seed::Int64
end

@kwdef struct ItemSetup
    name::String
    is_snippet::Bool
    snippet::Code
end

@kwdef struct RunItem
    working_dir::String
    name::String
    body::Code
    setups::Vector{ItemSetup}
    default_imports::Bool
    failfast::Bool
    seed::Int64
    debug_pipe::String
end

struct MeasureMemory end

@kwdef struct Edit
    file::String
    before::String
    after::String
end

@kwdef struct Reload
    folders::Vector{String}
    edits::Vector{Edit}
    is_rehearsal::Bool
    tools_load_path::Vector{String}
end

@kwdef struct RunScript
    file::String
    text::String
    marker::String
    skips_item_runner::Bool
    is_part::Bool
    failfast::Bool
    seed::Int64
end

@kwdef struct Answer
    enters::Bool
    is_whole::Bool
end

@kwdef struct Ready
    pid::Int
    home_dir::String
    bin_dir::String
end

struct Started end

struct DebuggerListens end

@kwdef struct Warning
    text::String
    file::String
    line::Int
end

@kwdef struct Failure
    set::Int
    is_provisional::Bool
    is_error::Bool
    text::String
    file::String
    line::Int
    test_set::String
    corrects_frame::Bool
    callers::String
end

@kwdef struct Counts
    passed::Int64
    failed::Int64
    errored::Int64
    broken::Int64
end

@kwdef struct Cost
    elapsed::Int64
    allocated_bytes::Int64
    allocations::Int64
    gc_time::Int64
    compile_time::Union{Int64,Nothing}
    recompile_time::Union{Int64,Nothing}
end

@kwdef struct Outcome
    status::String
    unsent_failures::Int
    counts::Counts
    cost::Cost
end

@kwdef struct Finished
    outcome::Outcome
end

@kwdef struct Memory
    free_bytes::UInt64
    total_bytes::UInt64
end

@kwdef struct Idle
    can_print::Bool
end

@kwdef struct SetStarted
    set::Int
    parent::Int
    name::String
    file::String
    line::Int
    is_ordinary::Bool
    is_uncaught::Bool
    is_in_task::Bool
    is_marked::Bool
end

@kwdef struct SetEnded
    set::Int
    counts::Counts
    elapsed::Int64
    is_complete::Bool
    is_marked::Bool
end

@kwdef struct SetFound
    set::Int
    parent::Int
    name::String
    file::String
    line::Int
    counts::Counts
    elapsed::Int64
end

@kwdef struct SetDropped
    set::Int
end

@kwdef struct LooseTests
    set::Int
    file::String
    line::Int
    counts::Counts
    elapsed::Int64
    is_in_task::Bool
    is_marked::Bool
end

struct SummaryPrinted end

@kwdef struct FileEnded
    file::String
end

@kwdef struct TestsFailed
    set::Int
end

@kwdef struct ScriptThrew
    set::Int
end

@kwdef struct ScriptExits
    file::String
    line::Int
end

@kwdef struct ScriptEnded
    cost::Cost
end

@kwdef struct FileIncluded
    file::String
    from::String
end

@kwdef struct SetExpands
    parent::Int
    name::String
    file::String
    line::Int
    included_file::String
end

@kwdef struct SetReached
    set::Int
    file::String
    line::Int
    included_file::String
    names_sets::Bool
end

const REQUESTS = DataType[Activate, LoadPackage, CheckSkip, DefineSetup, RunItem, MeasureMemory, Reload, RunScript, Answer]
const RESPONSES = DataType[Ready, Started, Warning, Failure, Finished, Memory, Idle, DebuggerListens,
    SetStarted, SetEnded, SetFound, SetDropped, LooseTests, SummaryPrinted, FileEnded, TestsFailed, ScriptThrew, ScriptExits, ScriptEnded,
    FileIncluded, SetExpands, SetReached]

end
