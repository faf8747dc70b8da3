# Running a plain suite's script, or one of its files. Both are included in Main, as under Pkg.test.

function run_file(session::Session, request::Protocol.RunScript)
    file = request.file
    cd(session.opened.working_dir)
    Random.seed!(request.seed)
    passed = succeeds() do
        # A script may count on having no test set around it.
        file == session.opened.runtests && return Base.include(Main, file)
        Test.@testset "$(basename(file))" begin
            Base.include(Main, file)
        end
    end
    show_verdict(basename(file), passed ? "passed" : "failed", "")
    return passed
end

default_imports(session::Session) = Expr(:using, Expr(:., :Test), Expr(:., session.worker.package))

"Whether `statement` is a `using` or an `import` that means the same in any module."
function is_package_import(@nospecialize(statement::Any))
    (statement isa Expr && statement.head in (:using, :import)) || return false
    is_relative(node::Any) = node === :. || node isa Expr && any(is_relative, node.args)
    return !is_relative(statement)
end

"""
What to import before the first prompt. A file of a suite counts on all the imports of its script. The script itself
gets only those that it starts with, since it may set a variable before it loads a package.
"""
function imports_for(session::Session)
    script = session.opened.runtests
    (isempty(session.path) || !isfile(script)) && return Any[default_imports(session)]
    parsed = something(JLCIWorker.parse_statements(read(script, String), script, 1), Any[])
    statements = filter(statement -> !(statement isa LineNumberNode), parsed)
    session.path == script || return filter(is_package_import, statements)
    return statements[1:something(findfirst(!is_package_import, statements), length(statements) + 1)-1]
end

load_imports(session::Session) = succeeds(() -> foreach(statement -> Core.eval(Main, statement), imports_for(session)))
