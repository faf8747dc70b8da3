package session

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

// The signs that an outcome depends on what was compiled before it, and so on the compile cache.

const (
	// linesBeforeTest is how far above a failed test its measurement is looked for.
	linesBeforeTest = 10
	maxSourceBytes  = 16 << 20
)

var (
	// What Julia infers can depend on what it has inferred before. Compiling takes time, and allocates.
	failedInference = regexp.MustCompile(`@inferred\b|inferred return type`)
	measurement     = regexp.MustCompile(`@b?(allocated|allocations|elapsed|timed)\b|\btime(_ns)?\(\)|return_type`)
	// Before Julia 1.12, code that was compiled earlier keeps a constant's old value.
	redefinedConstant = regexp.MustCompile(`WARNING: redefinition of constant ([^.\s]+)\.`)
)

func dependsOnCompiling(e event.Event, isPackage func(name string) bool) bool {
	var messages []result.Message
	var output *string
	switch {
	case e.Failure != nil:
		messages, output = e.Failure.Messages, e.Failure.Output
	case e.Outcome != nil:
		messages, output = e.Outcome.Messages, e.Outcome.Output
		if !e.Outcome.Status.Failing() {
			messages = nil
		}
	case e.Type == event.ProcessOutput:
		output = &e.Text
	}
	redefinesInPackage := func(match []string) bool { return isPackage(match[1]) }
	return slices.ContainsFunc(messages, failsOnCompiling) ||
		output != nil && slices.ContainsFunc(redefinedConstant.FindAllStringSubmatch(*output, -1), redefinesInPackage)
}

func failsOnCompiling(m result.Message) bool {
	if failedInference.MatchString(m.Message) || measurement.MatchString(m.Message) {
		return true
	}
	source, _ := textfile.Read(result.URIPath(m.URI), maxSourceBytes)
	lines := strings.SplitN(string(source), "\n", max(m.Line, 0)+1)
	end := min(max(m.Line, 0), len(lines))
	return slices.ContainsFunc(lines[max(0, end-1-linesBeforeTest):end], measurement.MatchString)
}
