package coverage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

var bareEnd = regexp.MustCompile(`^\s*end\s*(#.*)?\s*$`)

// coverage is the hits of each line, or nil if no line counts. exact means that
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
		// A function that was inferred and has no counter was constant-folded into its callers: it may well have run.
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
