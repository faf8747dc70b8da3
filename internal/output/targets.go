// Package output decides where reports go: it opens the files and streams, and keeps them from replacing an input.
package output

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/textfile"
)

// Options say which formats go where.
type Options struct {
	Format string `name:"format" whole-run:"" placeholder:"FORMAT" help:"What stdout gets: markdown (the default of report), results, json, junit or lcov; for run and replay also human (their default), jsonl, tap or teamcity."`

	Report []string `name:"report" setting:"-" sep:"none" placeholder:"FORMAT=PATH" help:"Also write a format to a file. Repeat it for several."`

	ResultsJSON string `name:"results-json" whole-run:"" takes:"path" placeholder:"PATH" input:"results-path" help:"Where to write the results JSON." input-help:"Where to write the results JSON. Empty picks a temporary file."`

	JUnitXML string `name:"junit-xml" whole-run:"" takes:"path" placeholder:"PATH" input:"junit-path" workflow:"" help:"Where to write the results as JUnit XML."`

	CoverageLCOV string `name:"coverage-lcov" whole-run:"" takes:"path" placeholder:"PATH" input:"coverage-lcov-path" workflow:"" help:"Where to write line coverage as LCOV."`

	Compact bool `name:"compact" whole-run:"" help:"Write JSON on one line."`
}

// Console is the two streams that a command prints to.
type Console struct {
	Stdout, Stderr io.Writer
}

// target is a format and where it goes.
type target struct {
	format format.Format
	// name is the place as the user gave it.
	name string
	// console is stdout or stderr. Where it is nil, path is absolute and its links are resolved.
	console io.Writer
	path    string
	// marked is as in format.Options.
	marked bool
}

// Targets are all that a command writes, stdout first.
type Targets struct {
	list    []target
	compact bool
	stderr  io.Writer
}

func (o *Options) reports() []string {
	reports := slices.Clone(o.Report)
	for _, short := range [][2]string{{"results", o.ResultsJSON}, {"junit", o.JUnitXML}, {"lcov", o.CoverageLCOV}} {
		if short[1] != "" {
			reports = append(reports, short[0]+"="+short[1])
		}
	}
	return reports
}

// WantsCoverage reports whether one of the reports is LCOV.
func (o *Options) WantsCoverage() bool {
	isLCOV := func(report string) bool { return strings.HasPrefix(report, "lcov=") }
	return o.Format == "lcov" || slices.ContainsFunc(o.reports(), isLCOV)
}

// DocumentTargets checks the options of a command that has results and no events.
func (o *Options) DocumentTargets(console Console) (*Targets, error) {
	return o.targets(console, format.Documents(), "markdown")
}

func (o *Options) targets(console Console, formats []format.Format, byDefault string) (*Targets, error) {
	onStdout := o.Format
	var files []target
	for _, report := range o.reports() {
		name, path, _ := strings.Cut(report, "=")
		if path == "" {
			return nil, fmt.Errorf("--report %q: expected FORMAT=PATH", report)
		}
		chosen, err := format.Find(formats, name)
		if err != nil {
			return nil, fmt.Errorf("--report %s: %w", report, err)
		}
		file := target{format: chosen, name: path}
		switch {
		case isStdout(path):
			if onStdout != "" && onStdout != name {
				return nil, fmt.Errorf("both %s and %s would go to stdout; give one of them a file", onStdout, name)
			}
			onStdout = name
			continue
		case isStderr(path):
			file.console = console.Stderr
		default:
			file.path = Resolve(path)
		}
		same := slices.IndexFunc(files, func(other target) bool { return samePath(other.path, file.path) })
		if same < 0 || file.path == os.DevNull {
			files = append(files, file)
		} else if other := files[same].format.Name; other != name {
			return nil, fmt.Errorf("both %s and %s would go to %s; give each its own file", other, name, path)
		}
	}
	chosen, err := format.Find(formats, cmp.Or(onStdout, byDefault))
	if err != nil {
		return nil, fmt.Errorf("--format: %w", err)
	}
	list := append([]target{{format: chosen, name: "stdout", console: console.Stdout}}, files...)
	return &Targets{list: list, compact: o.Compact, stderr: console.Stderr}, nil
}

func isStdout(path string) bool {
	return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1"
}

func isStderr(path string) bool {
	return path == "/dev/stderr" || path == "/dev/fd/2"
}

// samePath disregards letter case on the systems whose disks usually do.
func samePath(a, b string) bool {
	return a == b || (runtime.GOOS == "windows" || runtime.GOOS == "darwin") && strings.EqualFold(a, b)
}

// Resolve follows links, so that a link to a report stays one and two names of a file are seen to be one.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if namesDescriptor(path) {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

func namesDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

// replaceable is false for a pipe, a device, a folder or an open descriptor, which must not be replaced by a file.
func (t target) replaceable() bool {
	if t.console != nil || namesDescriptor(t.path) {
		return false
	}
	info, err := os.Stat(t.path)
	return err != nil || info.Mode().IsRegular()
}

// discard removes an earlier run's file, which would be mistaken for this run's.
// Where it cannot, writing fails too and says why.
func (t target) discard() {
	if t.replaceable() {
		_ = os.Remove(t.path)
	}
}

// write gives the target its whole content, or leaves it without any.
func (t target) write(content func(io.Writer) error) error {
	if t.console != nil {
		return t.wrapError(content(t.console))
	}
	if t.replaceable() {
		return t.wrapError(textfile.Write(t.path, content))
	}
	file, err := os.OpenFile(t.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return t.wrapError(err)
	}
	return t.wrapError(errors.Join(content(IgnoreClosedPipe(file)), file.Close()))
}

// wrapError names the report, and not the temporary file that the system's error is about.
func (t target) wrapError(err error) error {
	if err == nil {
		return nil
	}
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write %s to %s: %w", t.format.Name, t.name, err)
}

// StdoutFormat is the name of the format that goes to stdout.
func (t *Targets) StdoutFormat() string {
	return t.list[0].format.Name
}

// DropStdout leaves only the files.
func (t *Targets) DropStdout() {
	t.list = t.list[1:]
}

// Mark has files marked as written by a report: results always, and the others if they lie in a folder that is searched.
func (t *Targets) Mark(searched []string) {
	for i, target := range t.list {
		given, _ := filepath.Abs(target.name)
		isSearched := slices.ContainsFunc(searched, func(path string) bool {
			folder, _ := filepath.Abs(path)
			return path != "" && (paths.Within(folder, given) || paths.Within(Resolve(path), target.path))
		})
		t.list[i].marked = target.replaceable() && (isSearched || target.format.Name == "results")
	}
}

// Write writes every document format. One that fails does not stop the others.
func (t *Targets) Write(document *format.Document) error {
	var failures []error
	for _, target := range t.list {
		if target.format.Document == nil {
			continue
		}
		err := target.write(func(w io.Writer) error {
			return target.format.Document(w, document, format.Options{Compact: t.compact, Marked: target.marked})
		})
		if errors.Is(err, format.ErrNoCoverage) {
			target.discard()
			fmt.Fprintf(t.stderr, "warning: %v, so nothing was written to %s\n", format.ErrNoCoverage, target.name)
		} else {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
