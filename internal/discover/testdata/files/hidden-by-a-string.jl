"""
a docstring that is not closed
@testitem "hidden" begin end
"""
1
"""
@testitem "found" begin end
