# Finds the lowest versions that fit together, for the dependencies that oldest.go lists.

struct Candidate
    name::String
    uuid::Base.UUID
    bound::Pkg.Types.VersionSpec
    # In rising order, and without build numbers, which the resolver cannot be told to choose among.
    versions::Vector{VersionNumber}
end

mutable struct Search
    context::Pkg.Types.Context
    # The packages that the user fixed, and those that are settled.
    required::Vector{Pkg.Types.PackageSpec}
    # The latest solution, which always meets required.
    solution::Solution
end

is_fixed(package::Pkg.Types.PackageSpec) = package.path !== nothing || package.repo.source !== nothing || package.repo.rev !== nothing || package.pinned

function Candidate(registries::Vector, dependency::Dict)
    uuid = Base.UUID(dependency["UUID"])
    bound = mapreduce(Pkg.Types.semver_spec, intersect, dependency["Bounds"])
    versions = [Base.thispatch(release.version) for release in releases(registries, uuid) if release.supports_this_julia && release.version in bound]
    Candidate(dependency["Name"], uuid, bound, unique(versions))
end

# Asks for one of the candidate's versions, from the first index to the last.
function requirement(candidate::Candidate, first::Int, last::Int=first)
    range = Pkg.Types.VersionSpec("$(candidate.versions[first])-$(candidate.versions[last])")
    Pkg.Types.PackageSpec(; name=candidate.name, uuid=candidate.uuid, version=intersect(range, candidate.bound))
end

function fits!(search::Search, more::Vector{Pkg.Types.PackageSpec})
    try
        search.solution = solve(search.context, vcat(search.required, more))
        return true
    catch err
        kind(err) == :ResolverError || rethrow()
        return false
    end
end

# The index of the candidate's version in the solution, or one past the last.
function place(search::Search, candidate::Candidate)
    package = get(search.solution, candidate.uuid, nothing)
    index = package === nothing ? nothing : findfirst(isequal(Base.thispatch(package.version)), candidate.versions)
    something(index, length(candidate.versions) + 1)
end

# Settles a candidate whose lowest version does not fit. The versions that fit may have gaps between them,
# so each step asks whether any fits up to the middle.
function bisect!(search::Search, candidate::Candidate)
    low, high = 2, place(search, candidate)
    while low < high
        middle = (low + high - 1) ÷ 2
        if fits!(search, [requirement(candidate, low, middle)])
            high = min(middle, place(search, candidate))
        else
            low = middle + 1
        end
    end
    high <= length(candidate.versions) && push!(search.required, requirement(candidate, high))
end

# Gives the same versions as settling the candidates one by one, but those that fit at their lowest share a resolve.
function settle!(search::Search, candidates::Vector{Candidate})
    isempty(candidates) && return
    lowest = [requirement(candidate, 1) for candidate in candidates]
    if fits!(search, lowest)
        append!(search.required, lowest)
    elseif length(candidates) == 1
        bisect!(search, candidates[1])
    else
        half = length(candidates) ÷ 2
        settle!(search, candidates[1:half])
        settle!(search, candidates[half+1:end])
    end
end

function find_oldest(list::String)
    context = trial_context()
    solution = solve(context)
    # Naming the fixed packages saves Pkg from fetching their repositories for each resolve.
    search = Search(context, filter(is_fixed, collect(values(solution))), solution)
    registries = VERSION < v"1.7-" ? open_registries() : context.registries
    waiting, tried = Pkg.TOML.parsefile(list)["Dependencies"], Candidate[]
    # The direct dependencies come first, since their versions decide which of the others are there at all.
    while true
        present = filter(dependency -> haskey(search.solution, Base.UUID(dependency["UUID"])), waiting)
        isempty(present) && break
        direct = filter(dependency -> dependency["Direct"], present)
        batch = isempty(direct) ? present : direct
        waiting = setdiff(waiting, batch)
        candidates = Candidate[Candidate(registries, dependency) for dependency in batch]
        filter!(candidate -> !isempty(candidate.versions) && !is_fixed(search.solution[candidate.uuid]), candidates)
        settle!(search, candidates)
        append!(tried, candidates)
    end
    settled = Set(package.uuid for package in search.required)
    Dict(string(candidate.uuid) => outcome(search, candidate) for candidate in tried if candidate.uuid in settled)
end

function outcome(search::Search, candidate::Candidate)
    package = search.solution[candidate.uuid]
    lower = place(search, candidate) == 1 ? "" : string(candidate.versions[1])
    Dict("Version" => string(package.version), "Tree" => string(package.tree_hash), "Lower" => lower)
end
