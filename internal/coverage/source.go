package coverage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

// source is a file whose lines count, with what Julia has said about it.
type source struct {
	path      string
	functions []function
	unparsed  bool
	// codeless has the lines of statements, such as a bare `let`, that take no code of their own.
	codeless map[int]bool
	// hits has an entry, by line, for each counter. inferred has the first lines of methods that the compiler worked on.
	hits     map[int]int64
	inferred map[int]bool
}

var bareEnd = regexp.MustCompile(`^\s*end\s*(#.*)?\s*$`)

type function struct {
	// line is the one that Julia gives the method.
	line       int
	statements []int
}

func findSources(packageDir string) []*source {
	var sources []*source
	for _, folder := range []string{"ext", "src"} {
		// os.DirFS would refuse names that are not UTF-8. The separator follows a link in src's own place.
		_ = filepath.WalkDir(filepath.Join(packageDir, folder)+string(os.PathSeparator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case err == nil && strings.HasSuffix(path, ".jl"):
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					sources = append(sources, &source{path: path, hits: map[int]int64{}, inferred: map[int]bool{}, codeless: map[int]bool{}})
				}
			}
			return nil
		})
	}
	return sources
}

// findFunctions asks the Julia under test, whose parser alone knows what this Julia can run.
func (s *Session) findFunctions(ctx context.Context) error {
	var paths, answer, complaints bytes.Buffer
	for _, source := range s.sources {
		paths.WriteString(source.path + "\x00")
	}
	cmd := s.julia.Command("--compile=min", "-O0", "--depwarn=no", filepath.Join(s.scratch, "statements.jl"))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &paths, &answer, &complaints
	if err := proc.Run(ctx, cmd); err != nil {
		if ctx.Err() != nil {
			return errors.New("the run was interrupted")
		}
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	for line := range strings.Lines(answer.String()) {
		kind, rest, _ := strings.Cut(line, " ")
		var numbers []int
		for field := range strings.FieldsSeq(rest) {
			number, _ := strconv.Atoi(field)
			numbers = append(numbers, number)
		}
		if len(numbers) == 0 || numbers[0] < 1 || numbers[0] > len(s.sources) {
			continue // a launcher's chatter
		}
		source := s.sources[numbers[0]-1]
		if kind == "unparsed" {
			source.unparsed = true
		} else if kind == "function" && len(numbers) > 1 {
			source.addFunction(numbers[1], numbers[2:])
		}
	}
	return nil
}

func (s *source) addFunction(line int, statements []int) {
	f := function{line: line}
	for _, statement := range statements {
		if statement < 0 {
			s.codeless[-statement] = true
		} else {
			f.statements = append(f.statements, statement)
		}
	}
	s.functions = append(s.functions, f)
}

func (s *source) add(line int, hits int64) {
	s.hits[line] += min(hits, math.MaxInt64-s.hits[line])
}

// coverage is the hits of each line, or nil if no line counts. exact says that
// where a function has counters at all, a statement without one did not run.
func (s *source) coverage(exact bool) ([]*int64, []result.Diagnostic) {
	content, err := textfile.Read(s.path, syntax.MaxSize)
	if err != nil {
		return nil, []result.Diagnostic{s.warning(0, "left out of coverage: "+err.Error())}
	}
	text := string(content)
	lines := slices.Collect(strings.Lines(text))
	counts := make([]*int64, len(lines))
	set := func(line int, hits int64) {
		if line >= 1 && line <= len(counts) {
			counts[line-1] = &hits
		}
	}
	for _, f := range s.functions {
		counted := slices.ContainsFunc(f.statements, func(line int) bool { _, ok := s.hits[line]; return ok })
		// A function that was inferred and has no counter was folded into its callers: it may well have run.
		if counted && exact || !counted && !s.inferred[f.line] {
			for _, line := range f.statements {
				set(line, 0)
			}
		}
	}
	for line, hits := range s.hits {
		// Julia keeps counters for some lines that no test could hit.
		if hits > 0 || line >= 1 && line <= len(lines) && !s.codeless[line] && !bareEnd.MatchString(lines[line-1]) {
			set(line, hits)
		}
	}
	for _, definition := range syntax.DefinitionLines(text) {
		clear(counts[min(definition.First-1, len(counts)):min(definition.Last, len(counts))])
	}
	warnings := s.exclude(lines, counts)
	if !slices.ContainsFunc(counts, func(hits *int64) bool { return hits != nil }) {
		return nil, warnings
	}
	return counts, warnings
}

// exclude clears the counts of the lines that COV_EXCL markers name.
func (s *source) exclude(lines []string, counts []*int64) []result.Diagnostic {
	start := 0
	for i, line := range lines {
		_, comment, _ := strings.Cut(line, "#")
		if start == 0 && strings.Contains(comment, "COV_EXCL_START") {
			start = i + 1
		}
		if start > 0 || strings.Contains(comment, "COV_EXCL_LINE") {
			counts[i] = nil
		}
		if strings.Contains(comment, "COV_EXCL_STOP") {
			start = 0
		}
	}
	if start > 0 {
		return []result.Diagnostic{s.warning(start, "COV_EXCL_START has no COV_EXCL_STOP, so coverage leaves out the rest of the file")}
	}
	return nil
}

func (s *source) warning(line int, message string) result.Diagnostic {
	return result.Diagnostic{Message: strings.ToValidUTF8(message, "\uFFFD"), URI: result.FileURI(s.path), Line: line, Column: min(line, 1)}
}
