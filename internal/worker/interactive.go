package worker

// interactiveBootScript loads the worker and a file of julia/interactive, and calls the function that the file ends with.
// The file is not part of the precompiled package, so other runs pay nothing for it.
func interactiveBootScript(file string) string {
	return `let worker = Base.require(Main, :` + packageName + `); ` +
		`Base.invokelatest(Base.include(worker, joinpath(dirname(pathof(worker)), "interactive", "` + file + `"))); end`
}

// withUserTools adds the default environment to a load path. It comes last, so the tests' versions of a package win.
func withUserTools(loadPath []string) []string {
	return append(loadPath, "@v#.#")
}
