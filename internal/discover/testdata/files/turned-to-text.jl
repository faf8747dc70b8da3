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
@testitem "opens a string" begin
    x = """
end
@testitem "in the string" begin
end
"""
doc
"""
@testitem "in the next string" begin
    y = """
end
