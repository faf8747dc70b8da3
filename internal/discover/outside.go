package discover

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// outsideCall is a call in the code around a file's definitions.
type outsideCall struct {
	// name is a function's, or a macro's with its @.
	name   string
	offset int
	isTest bool
	// function is the one that the call is in, if any.
	function string
	// after is the definition before the call. Its name is empty if there is none.
	after precedingDefinition
}

type precedingDefinition struct {
	name   string
	offset int
}

// runsItems matches the calls by which test/runtests.jl runs the items.
var runsItems = regexp.MustCompile(`@run_package_tests|TestItemRunner\.run_tests\(|ReTestItems\.runtests\(`)

// readOutside notes the calls around a file's definitions, and warns of look-alikes among them.
func (r *reader) readOutside() {
	var last precedingDefinition
	wrappersLeft := 10 // each is read to its end, so their number must not grow with the file
	r.scanned.WalkOutside(r.warnOfLookAlike, func(use syntax.Use) bool {
		macro, isMacro := strings.CutPrefix(use.Name, "@")
		if isMacro && (syntax.IsDefinition(macro) || nearMiss(macro) != "") {
			last = precedingDefinition{use.Name, use.Offset}
			return false
		}
		isTest := isTest(use)
		if macro == "testset" && wrappersLeft > 0 && filepath.Base(r.path) == "runtests.jl" && runsItems.MatchString(use.Source()) {
			wrappersLeft--
			return true
		}
		if isTest && use.Module != "" {
			use.Name = use.Module + "." + use.Name
		}
		r.outside = append(r.outside, outsideCall{use.Name, use.Offset, isTest, use.Function, last})
		return !isTest
	})
}

func isTest(use syntax.Use) bool {
	if macro, ok := strings.CutPrefix(use.Name, "@"); ok {
		return macro == "test" || macro == "inferred" || strings.HasPrefix(macro, "test_") || strings.HasSuffix(macro, "testset")
	}
	return (use.Module == "Aqua" || use.Module == "JET") && strings.HasPrefix(use.Name, "test_") || use.Name == "doctest"
}
