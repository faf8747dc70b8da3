included_check(x) = @test x == 2 # included helper
