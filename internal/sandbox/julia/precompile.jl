# Precompiles the active project for this process's flags. ARGS[1] is a depot with an empty registry,
# and ARGS[2] the package's name if it is all that there is to precompile.

if Base.JLOptions().use_compiled_modules != 1
    # Nothing that is precompiled now would be used.
elseif isdefined(Base, :Precompilation)
    # This is what Pkg.precompile calls. Pkg itself would first have to be precompiled for unusual flags.
    try
        Base.Precompilation.precompilepkgs()
    catch
        exit(1)
    end
elseif length(ARGS) == 2
    # Pkg takes seconds to compile its own code for this.
    try
        Base.compilecache(Base.identify_package(ARGS[2]))
    catch
        exit(1)
    end
else
    import Pkg
    # Pkg would download a registry, though it needs none for this.
    push!(DEPOT_PATH, ARGS[1])
    try
        Pkg.API.precompile()
    catch
        exit(1)
    end
end
