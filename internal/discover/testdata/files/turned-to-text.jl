@testitem "opens a command" begin
    x = `echo
end

# a remark
@testitem "in the command" begin
    y = `echo
end
module M
    @testitem "opens a comment" begin
#= a note
    end
    @testitem "in the comment" begin
        # another =#
    end
end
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
