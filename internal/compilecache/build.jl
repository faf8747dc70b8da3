# Precompiles the module ARGS[1], whose source is beside this file, into a depot that is there too.

const id, source = Base.PkgId(ARGS[1]), joinpath(@__DIR__, ARGS[1] * ".jl")
push!(LOAD_PATH, @__DIR__)
pushfirst!(DEPOT_PATH, joinpath(@__DIR__, "depot"))

if VERSION < v"1.11-" && Base.JLOptions().use_pkgimages == 0
    # Under coverage Julia 1.10 keeps no machine code, lest it hide a package's lines. This image has none of those.
    cache_file = joinpath(mkpath(Base.compilecache_dir(id)), id.name * ".ji")
    objects, library = joinpath(@__DIR__, "objects"), Base.ocachefile_from_cachefile(cache_file)
    success(Base.create_expr_cache(id, source, cache_file, objects, empty(Base._concrete_dependencies))) || exit(1)
    Base.Linking.link_image(objects, library)
    Sys.isapple() && run(`$(Base.Linking.dsymutil()) $library`)
else
    result = Base.compilecache(id)
    result isa Exception && throw(result)
end
