# Prints a line for each hex-encoded bound in the file ARGS[1]: "rejected" if Pkg rejects it,
# else a 1 or 0 for each version in the remaining arguments.
import Pkg

versions = VersionNumber.(ARGS[2:end])
for line in eachline(ARGS[1])
    spec = try
        Pkg.Types.semver_spec(String(hex2bytes(line)))
    catch
        println("rejected")
        continue
    end
    println(String([version in spec ? '1' : '0' for version in versions]))
end
