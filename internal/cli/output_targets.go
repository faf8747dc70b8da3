package cli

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
	"github.com/jlci/jlci/internal/textfile"
)

// documentFlags say which formats go where. run, replay and report share them.
type documentFlags struct {
	Format       string   `placeholder:"FORMAT" help:"What stdout gets: markdown (the default of report), results, json, junit or lcov; for run and replay also human (their default), jsonl, tap or teamcity."`
	Report       []string `sep:"none" placeholder:"FORMAT=PATH" help:"Also write a format to a file. Repeat it for several."`
	ResultsJSON  string   `name:"results-json" placeholder:"PATH" help:"Short for --report results=PATH."`
	JunitXML     string   `name:"junit-xml" placeholder:"PATH" help:"Short for --report junit=PATH."`
	CoverageLcov string   `placeholder:"PATH" help:"Short for --report lcov=PATH."`
	Compact      bool     `help:"Write JSON on one line."`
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

// targets are all that a command writes, stdout first.
type targets struct {
	list    []target
	compact bool
	stderr  io.Writer
}

func (f *documentFlags) reports() []string {
	reports := slices.Clone(f.Report)
	for _, short := range [][2]string{{"results", f.ResultsJSON}, {"junit", f.JunitXML}, {"lcov", f.CoverageLcov}} {
		if short[1] != "" {
			reports = append(reports, short[0]+"="+short[1])
		}
	}
	return reports
}

// documentTargets checks the flags of a command that has results and no events.
func (f *documentFlags) documentTargets(h *host) (*targets, error) {
	return f.targets(h, format.Documents(), "markdown")
}

func (f *documentFlags) targets(h *host, formats []format.Format, usual string) (*targets, error) {
	onStdout := f.Format
	var files []target
	for _, report := range f.reports() {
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
			file.console = h.stderr
		default:
			file.path = resolveReportPath(path)
		}
		same := slices.IndexFunc(files, func(other target) bool { return samePath(other.path, file.path) })
		if same < 0 || file.path == os.DevNull {
			files = append(files, file)
		} else if other := files[same].format.Name; other != name {
			return nil, fmt.Errorf("both %s and %s would go to %s; give each its own file", other, name, path)
		}
	}
	chosen, err := format.Find(formats, cmp.Or(onStdout, usual))
	if err != nil {
		return nil, fmt.Errorf("--format: %w", err)
	}
	list := append([]target{{format: chosen, name: "stdout", console: h.stdout}}, files...)
	return &targets{list: list, compact: f.Compact, stderr: h.stderr}, nil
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

// resolveReportPath follows links, so that a link to a report stays one and two names of a file are seen to be one.
func resolveReportPath(path string) string {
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
		return filepath.Join(resolveReportPath(parent), filepath.Base(path))
	}
	return path
}

func namesDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

// replaceable is false for a pipe, a device, a folder or an open descriptor, which no file may take the place of.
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
		return t.explain(content(t.console))
	}
	if t.replaceable() {
		return t.explain(textfile.Write(t.path, content))
	}
	file, err := os.OpenFile(t.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return t.explain(err)
	}
	return t.explain(errors.Join(content(ignoreClosedPipe(file)), file.Close()))
}

// explain names the report in place of the temporary file that the system's error is about.
func (t target) explain(err error) error {
	if err == nil {
		return nil
	}
	if pathError := new(fs.PathError); errors.As(err, &pathError) {
		err = pathError.Err
	}
	return fmt.Errorf("cannot write %s to %s: %w", t.format.Name, t.name, err)
}

// write writes every document format, each whether or not another could be.
func (t *targets) write(document *format.Document) error {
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
