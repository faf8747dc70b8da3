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

// compilingWatch looks for those signs in one run's events.
type compilingWatch struct {
	isPackage func(name string) bool
	// measurements has the lines that measure something, by file, since a file can have thousands of failures.
	measurements map[string][]int
}

func newCompilingWatch(isPackage func(name string) bool) *compilingWatch {
	return &compilingWatch{isPackage: isPackage, measurements: map[string][]int{}}
}

func (w *compilingWatch) dependsOnCompiling(e event.Event) bool {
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
	redefinesInPackage := func(match []string) bool { return w.isPackage(match[1]) }
	return slices.ContainsFunc(messages, w.failsOnCompiling) ||
		output != nil && slices.ContainsFunc(redefinedConstant.FindAllStringSubmatch(*output, -1), redefinesInPackage)
}

func (w *compilingWatch) failsOnCompiling(m result.Message) bool {
	if failedInference.MatchString(m.Message) || measurement.MatchString(m.Message) {
		return true
	}
	isAbove := func(line int) bool { return line <= m.Line && m.Line <= line+linesBeforeTest }
	return slices.ContainsFunc(w.measurementsIn(m.URI), isAbove)
}

func (w *compilingWatch) measurementsIn(uri string) []int {
	lines, isRead := w.measurements[uri]
	if !isRead {
		source, _ := textfile.Read(result.URIPath(uri), maxSourceBytes)
		for index, line := range strings.Split(string(source), "\n") {
			if measurement.MatchString(line) {
				lines = append(lines, index+1)
			}
		}
		w.measurements[uri] = lines
	}
	return lines
}
