@testmodule Shared begin
    export answer
    const answer = 42
    const evaluations = get(ENV, "SHARED_EVALUATIONS", "") * "x"
    ENV["SHARED_EVALUATIONS"] = evaluations
end

@testsetup module OtherForm
    const value = 3
end

@testsnippet Counter begin
    counter = [0]
end

@testmodule Exploding begin
    error("setup exploded")
end
