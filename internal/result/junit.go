package result

// The JUnit suites in which jlci writes what is not a test. juliati has the first too.
const (
	DefinitionErrorsSuite = "Definition errors"
	IncompleteSuite       = "Incomplete results"
	CoverageSuite         = "Coverage minimums"
)
