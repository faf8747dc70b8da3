@testitem "all" tags=[:a, :b] setup=[M, S] default_imports=false retries=2 timeout=1.5 failfast=true _id=f(1) begin end
@testitem "tuples" tags=(:a,) setup=(M, R) begin end
@testitem "always skipped" skip=true begin end
@testitem "never skipped" skip=false begin end
@testitem "skipped if" skip = VERSION < v"1.9" && !Sys.iswindows() timeout=1e30 begin end
@testitem "skipped by an Expr" skip=:(using A; A.old()) begin end
@testitem("skipped over lines", skip=a
    && b, begin end)
@testmodule M begin f() = 1 end
@testsnippet S begin x = 1 end
@testsetup module R
g() = 2
end
