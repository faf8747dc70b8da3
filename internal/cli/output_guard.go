package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/textfile"
)

// outputPath is a file that a flag or an input asks for. Its format has not been checked yet.
type outputPath struct {
	format string
	// name is the place as the user gave it, and path is resolved.
	name, path string
}

// inputPath is a file that a command reads.
type inputPath struct {
	// what completes the sentence "PATH is".
	what, path string
	// updatedBy is the format, if any, that may replace the file once it has been read.
	updatedBy string
}

func (f *documentFlags) outputPaths() []outputPath {
	var paths []outputPath
	for _, report := range f.reports() {
		if name, path, _ := strings.Cut(report, "="); path != "" && !isStdout(path) && !isStderr(path) {
			if file := (target{path: resolveReportPath(path)}); file.replaceable() {
				paths = append(paths, outputPath{name, path, file.path})
			}
		}
	}
	return paths
}

// prepareOutputs comes before all else that can fail or take time. It removes the reports of an earlier run, which
// would pass for this one's, and fails if an output would replace an input or a source.
func (f *documentFlags) prepareOutputs(inputs ...inputPath) error {
	var refusal error
	for _, output := range f.outputPaths() {
		isInput, err := output.check(inputs)
		if refusal = cmp.Or(refusal, err); err == nil && !isInput {
			output.removeEarlierReport()
		}
	}
	return refusal
}

// check fails if o must not be written. An input that o may update has to stay until then.
func (o outputPath) check(inputs []inputPath) (isInput bool, err error) {
	for _, input := range inputs {
		if input.path == "" || !sameFile(o.path, resolveReportPath(input.path)) {
			continue
		}
		if isInput = true; o.format != input.updatedBy {
			return true, o.refuse(input.what)
		}
	}
	if o.isSource() {
		return true, o.refuse("a source file")
	}
	return isInput, nil
}

func (o outputPath) refuse(what string) error {
	return fmt.Errorf("%s is %s; write %s to another file", o.name, what, o.format)
}

// sameFile compares resolved paths, which need not exist.
func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return samePath(a, b) || firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

var (
	// sourceName matches Julia's code, and its projects, manifests, artifacts and preferences.
	sourceName = regexp.MustCompile(`(?i)\.(jl|toml)$`)
	// packageEntry matches the files and folders beside a project file that hold what people wrote.
	packageEntry = regexp.MustCompile(`(?i)^(src|test|ext|deps|docs|benchmark|\.git.*|(readme|licen[cs]e|changelog|news|citation|makefile)(\..*)?)$`)
)

// isSource goes by the file's name or, for one that holds something other than a report, by its place in a package.
func (o outputPath) isSource() bool {
	if sourceName.MatchString(o.name) || sourceName.MatchString(o.path) {
		return true
	}
	if opening := o.opening(); len(opening) == 0 || format.Recognize(opening) {
		return false
	}
	for path := o.path; path != filepath.Dir(path); path = filepath.Dir(path) {
		if packageEntry.MatchString(filepath.Base(path)) && project.File(filepath.Dir(path)) != "" {
			return true
		}
	}
	return false
}

// opening is the file's first text, or nothing.
func (o outputPath) opening() []byte {
	file, err := os.Open(o.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(textfile.Decode(file), 1024))
	return text
}

// removeEarlierReport leaves any other file, since the command line may yet turn out to be a slip.
func (o outputPath) removeEarlierReport() {
	if format.Recognize(o.opening()) && os.Remove(o.path) != nil {
		// A file may be writable in a folder that is not.
		_ = os.Truncate(o.path, 0)
	}
}
