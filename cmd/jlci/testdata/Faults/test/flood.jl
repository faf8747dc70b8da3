@testitem "floods" begin
    println("first line")
    megabyte = repeat("x"^999 * "\n", 1000)
    for _ in 1:200
        print(megabyte)
    end
    println("last line")
    error("y"^5_000_000)
end
@testitem "is quiet" begin end
