package output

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
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/textfile"
)

// File is a file that the options ask for. Its Format has not been checked yet.
type File struct {
	Format string
	// Name is the place as the user gave it, and Path is resolved.
	Name, Path string
}

// Input is a file that a command reads.
type Input struct {
	// What completes the sentence "PATH is".
	What, Path string
	// UpdatedBy is the format, if any, that may replace the file once it has been read.
	UpdatedBy string
	// Searched is set if Path may be a folder. The input is then every file that exists at or under it.
	Searched bool
}

// Files leaves out stdout, stderr, pipes and devices.
func (o *Options) Files() []File {
	var files []File
	for _, report := range o.reports() {
		if name, path, _ := strings.Cut(report, "="); path != "" && !isStdout(path) && !isStderr(path) {
			if file := (target{path: Resolve(path)}); file.replaceable() {
				files = append(files, File{name, path, file.path})
			}
		}
	}
	return files
}

// Prepare must come before anything that can fail or take time. It removes the reports of an earlier run, which
// would be mistaken for this one's, and fails if an output would replace an input or a source.
func (o *Options) Prepare(inputs ...Input) error {
	var refusal error
	for _, file := range o.Files() {
		refusal = cmp.Or(refusal, file.Prepare(inputs, func(f File) error {
			f.RemoveEarlierReport()
			return nil
		}))
	}
	return refusal
}

// Prepare fails if f must not be written. Otherwise it calls remove, unless f is an input that it may update.
func (f File) Prepare(inputs []Input, remove func(File) error) error {
	if isInput, err := f.Check(inputs); isInput || err != nil {
		return err
	}
	return remove(f)
}

// Check fails if f must not be written. An input that f may update has to stay until then.
func (f File) Check(inputs []Input) (isInput bool, err error) {
	for _, input := range inputs {
		if input.Path == "" || input.Searched || !SameFile(f.Path, Resolve(input.Path)) {
			continue
		}
		if isInput = true; f.Format != input.UpdatedBy {
			return true, f.Refuse(input.What)
		}
	}
	if f.isSource() {
		return true, f.Refuse("a source file")
	}
	for _, input := range inputs {
		if input.Searched && input.Path != "" && paths.Within(Resolve(input.Path), f.Path) && paths.IsRegularFile(f.Path) {
			return true, f.Refuse(input.What)
		}
	}
	return isInput, nil
}

// Refuse is the error for a file that must not be replaced. what completes the sentence "PATH is".
func (f File) Refuse(what string) error {
	return fmt.Errorf("%s is %s; write %s to another file", f.Name, what, f.Format)
}

// SameFile compares resolved paths, which need not exist.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return samePath(a, b) || firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

var (
	// sourceName matches Julia's code, and its projects, manifests, artifacts and preferences.
	sourceName = regexp.MustCompile(`(?i)\.(jl|toml)$`)
	// packageEntry matches the files and folders beside a project file that a package's authors maintain.
	packageEntry = regexp.MustCompile(`(?i)^(src|test|ext|deps|docs|benchmark|\.git.*|(readme|licen[cs]e|changelog|news|citation|makefile)(\..*)?)$`)
)

// isSource decides by the file's name or, if its content is not a report, by its place in a package.
func (f File) isSource() bool {
	if sourceName.MatchString(f.Name) || sourceName.MatchString(f.Path) {
		return true
	}
	if head := f.Head(); len(head) == 0 || format.Recognize(head) {
		return false
	}
	for path := f.Path; path != filepath.Dir(path); path = filepath.Dir(path) {
		if packageEntry.MatchString(filepath.Base(path)) && project.File(filepath.Dir(path)) != "" {
			return true
		}
	}
	return false
}

// Head is the file's first text, or nothing.
func (f File) Head() []byte {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(textfile.Decode(file), 1024))
	return text
}

// Remove removes the file, whatever it holds, if it exists.
func (f File) Remove() error {
	if !paths.IsRegularFile(f.Path) {
		return nil
	}
	return os.Remove(f.Path)
}

// RemoveEarlierReport leaves any other file, since the command line may yet turn out to be a mistake.
func (f File) RemoveEarlierReport() {
	if format.Recognize(f.Head()) && os.Remove(f.Path) != nil {
		// A file may be writable in a folder that is not.
		_ = os.Truncate(f.Path, 0)
	}
}
