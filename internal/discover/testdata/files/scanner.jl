@testitem "begin and end as indices" begin
    x[begin:end]; x[f(end)]; x[2end]
end
@testitem "generators" begin
    [i for i in a if p(i)]; (i for i in a)
end
@testitem "a block in an index" begin
    a[if c 1 else 2 end]
end
@testitem "keywords as names" begin
    :end; x.end; :begin; var"end"
end
@testitem "adjoints and characters" begin
    A' * A'; '"'; '\''; '#'
end
@testitem "strings" begin
    "$(f("end"))"; raw"\""; `echo "end`; """a"b"""
end
@testitem "comments" begin
    #= #= end =# end =# 1 # end
end
@testitem "short blocks" begin
    function f end; abstract type T end; primitive type B 8 end
end
@testitem "do" begin
    map(a) do x x end
end
@testitem "a::b #1 /c" begin end
@testitem " \"quoted\" and spaced " begin end
@testitem """
    two
    lines \u00e9""" begin end
@testitem "typegroup, a block from Julia 1.14 on" begin
    typegroup
        struct A; b::B end
    end
    typegroup
end
