#= @testitem "commented out" begin
end
@testitem "commented out too" begin
end =#
@testitem "holds sources" begin
    flush = """
function f()
end
@testitem "a" begin
end
@testitem "b" begin
end
"""
    indented = """@testitem "a" begin
    end
    @testitem "b" begin
    end"""
end
