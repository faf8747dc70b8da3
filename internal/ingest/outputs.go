package ingest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/result"
)

// A report may write into a folder that it reads. What it finds at such a path is an earlier report's output,
// which it passes over and replaces, or an input, which it must not.

// Output is a file that the report will write.
type Output struct {
	Path string
	// Kind is empty for a format that no report reads.
	Kind report.Kind
}

// Needs reports whether the file at path may be an input. It is not one if the search does not come upon it,
// has no use for it, or finds it to be an earlier report's output with no failure in it.
func Needs(ctx context.Context, request Request, path string) bool {
	request.Outputs = []Output{{Path: path}}
	for _, s := range find(ctx, request).sources {
		if s.output == nil || s.Notice != "" {
			continue
		}
		if s.Err == nil {
			s.read(new(bytes.Buffer), request.Workspace)
		}
		if s.Notice == "" && (s.named || !s.isReportsOwn() || len(s.failedLegs(request.Workspace)) > 0) {
			return true
		}
	}
	return false
}

// outputAt is the output that would replace a file, by whatever name, or nil.
func (s *search) outputAt(file os.FileInfo) *Output {
	for output, info := range s.outputs {
		if os.SameFile(file, info) {
			return output
		}
	}
	return nil
}

func (s *source) isReportsOwn() bool {
	return s.Err == nil && (s.marked || s.Kind == report.KindResults && s.Result != nil && s.Result.IsMerged())
}

// ownResult is the result of a file by itself, where only the cases of JUnit that name their profile have a leg.
func (s *source) ownResult() *result.Result {
	if s.Kind != report.KindJUnit {
		return s.Result
	}
	return resultOf(slices.DeleteFunc(slices.Clone(s.cases), func(c testCase) bool { return c.suite == incompleteSuite }), "")
}

func (s *source) failedLegs(workspace string) []result.Leg {
	return result.Adopt(s.ownResult(), workspace).FailedLegs()
}

// splitOutputs takes out the files that will be replaced. Merged files that were named in order to be added to stay in.
func splitOutputs(sources []*source) (inputs, outputs []*source) {
	for _, s := range sources {
		if s.output == nil || s.Notice != "" || s.named && s.isReportsOwn() && s.Kind == s.output.Kind {
			inputs = append(inputs, s)
		} else {
			outputs = append(outputs, s)
		}
	}
	return inputs, outputs
}

// passOverOutputs fails unless each of outputs is an earlier report's, or has nothing to add to inputs.
func passOverOutputs(outputs, inputs []*source, workspace string) error {
	var legs []result.Leg
	for _, s := range inputs {
		if s.Result != nil && len(outputs) > 0 {
			legs = append(legs, s.legs(workspace)...)
		}
	}
	// Results go first. If they have no mark, neither have the same report's other files, which repeat them.
	order := map[report.Kind]int{report.KindResults: -1}
	slices.SortStableFunc(outputs, func(a, b *source) int { return order[a.Kind] - order[b.Kind] })
	originals := slices.Clone(inputs)
	for _, s := range outputs {
		switch {
		case s.isReportsOwn() && !s.named:
			for _, leg := range s.failedLegs(workspace) {
				if !slices.ContainsFunc(legs, func(other result.Leg) bool { return supersedes(other, leg) }) {
					return fmt.Errorf("%s holds the only results of the leg %q, which failed; write the report to another file, or delete that one", s.output.Path, leg.Name)
				}
			}
		case s.Err != nil || s.named && (s.Kind == report.KindResults || s.Kind != s.output.Kind),
			!s.onlyRepeats(originals, legs, workspace) && !s.isOutdatedPass(inputs, workspace):
			return fmt.Errorf("%s is one of the report's inputs; write to another file, or delete it if an earlier report left it there", s.output.Path)
		}
		if s.Kind == report.KindResults && !s.Result.Merged {
			original := *s
			originals = append(originals, &original)
		}
		s.File = report.File{Path: s.Path, Notice: ownFileNotice}
	}
	return nil
}

// supersedes reports whether leg is a run of the same profile, Julia and platform as earlier.
func supersedes(leg, earlier result.Leg) bool {
	if earlier.JuliaVersion == "" || result.NamedLeg(earlier.Name).JuliaVersion != "" {
		return !leg.Missing && leg.MayBeCalled(earlier.Name)
	}
	return leg.ProfileName() == earlier.ProfileName() && leg.JuliaVersion == earlier.JuliaVersion && leg.OS == earlier.OS && leg.Arch == earlier.Arch
}

// isOutdatedPass reports whether the file holds results without a failure, and a newer input has the same legs and items.
// That is all that shows of unmarked results that were merged from a single run.
func (s *source) isOutdatedPass(inputs []*source, workspace string) bool {
	if s.Kind != report.KindResults || len(s.Result.Items) == 0 || len(s.failedLegs(workspace)) > 0 {
		return false
	}
	sameLeg := func(a, b result.Leg) bool { return runKey(a) == runKey(b) }
	return slices.ContainsFunc(inputs, func(newer *source) bool {
		if newer.Kind != report.KindResults || newer.Result == nil || !newer.modified.After(s.modified) ||
			!slices.EqualFunc(s.legs(workspace), newer.legs(workspace), sameLeg) {
			return false
		}
		ran := map[[2]string]bool{}
		for _, item := range newer.Result.Items {
			ran[[2]string{item.ID, item.Name}] = true
		}
		return !slices.ContainsFunc(s.Result.Items, func(item result.Item) bool { return !ran[[2]string{item.ID, item.Name}] })
	})
}

// onlyRepeats reports whether nothing would be lost with the file. legs are those of the report's inputs.
func (s *source) onlyRepeats(originals []*source, legs []result.Leg, workspace string) bool {
	if s.Kind == report.KindResults {
		// A leg's own file is still an input when merged results hold it too.
		originals = slices.DeleteFunc(slices.Clone(originals), (*source).isReportsOwn)
	}
	var results []*result.Result
	for _, original := range originals {
		if original.Result != nil {
			results = append(results, original.Result)
		}
	}
	switch s.Kind {
	case report.KindJUnit:
		own := result.Adopt(s.ownResult(), workspace)
		for i, leg := range own.Legs {
			if at := slices.IndexFunc(legs, func(other result.Leg) bool { return other.MayBeCalled(leg.Name) }); at >= 0 {
				own.Legs[i].Profile = legs[at].ProfileName()
			}
		}
		return (len(own.Items) > 0 || len(own.DefinitionErrors) > 0) && holdAll(results, own, false)
	case report.KindResults, report.KindLCOV:
		parts := partsOf(append(slices.Clone(originals), s), workspace)
		at := slices.IndexFunc(parts, func(p *part) bool { return p.source == s })
		own, others := parts[at], slices.Delete(slices.Clone(parts), at, at+1)
		if !own.hits.repeats(hitsOfAll(others)) {
			return false
		}
		for _, leg := range legs {
			delete(own.runs, runKey(leg))
		}
		return s.Kind == report.KindLCOV || len(own.legs) > 0 && len(own.runs) == 0 && holdAll(results, s.Result, true)
	}
	return false
}
