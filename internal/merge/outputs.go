package merge

import (
	"fmt"
	"slices"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

// A report may write into a folder that it reads. A file that is already at such a path is either an earlier report's output,
// which is ignored and replaced, or an input, which must not be replaced.

// splitOutputs separates the files that will be replaced. A merged file that was named as an input, so that it is added to, stays an input.
func splitOutputs(files []*File) (inputs, outputs []*File) {
	for _, f := range files {
		if f.Output == nil || f.Notice != "" || f.Named && f.IsReportOutput() && f.Kind == f.Output.Kind {
			inputs = append(inputs, f)
		} else {
			outputs = append(outputs, f)
		}
	}
	return inputs, outputs
}

// ignoreOutputs marks outputs as ignored. It fails unless each is an earlier report's, or has nothing to add to inputs.
func ignoreOutputs(outputs, inputs []*File, workspace string) error {
	var legs []result.Leg
	for _, f := range inputs {
		if f.Result != nil && len(outputs) > 0 {
			legs = append(legs, f.legs(workspace)...)
		}
	}
	// Results go first. If they are not marked, the same report's JUnit and LCOV are not either, and are recognised as their duplicates.
	order := map[ingest.Kind]int{ingest.KindResults: -1}
	slices.SortStableFunc(outputs, func(a, b *File) int { return order[a.Kind] - order[b.Kind] })
	originals := slices.Clone(inputs)
	for _, f := range outputs {
		switch {
		case f.IsReportOutput() && !f.Named:
			for _, leg := range f.FailedLegs(workspace) {
				if !slices.ContainsFunc(legs, func(other result.Leg) bool { return supersedes(other, leg) }) {
					return fmt.Errorf("%s holds the only results of the leg %q, which failed; write the report to another file, or delete that one", f.Output.Path, leg.Name)
				}
			}
		case f.Err != nil || f.Named && (f.Kind == ingest.KindResults || f.Kind != f.Output.Kind),
			!f.isDuplicate(originals, legs, workspace) && !f.isOutdatedPass(inputs, workspace):
			return fmt.Errorf("%s is one of the report's inputs; write to another file, or delete it if an earlier report left it there", f.Output.Path)
		}
		if f.Kind == ingest.KindResults && !f.Result.Merged {
			original := *f
			originals = append(originals, &original)
		}
		*f = File{File: ingest.File{Path: f.Path, Notice: ingest.OwnFileNotice}}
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
// There is no other way to recognise unmarked results that were merged from a single run.
func (f *File) isOutdatedPass(inputs []*File, workspace string) bool {
	if f.Kind != ingest.KindResults || len(f.Result.Items) == 0 || len(f.FailedLegs(workspace)) > 0 {
		return false
	}
	sameLeg := func(a, b result.Leg) bool { return runKey(a) == runKey(b) }
	return slices.ContainsFunc(inputs, func(newer *File) bool {
		if newer.Kind != ingest.KindResults || newer.Result == nil || !newer.Modified.After(f.Modified) ||
			!slices.EqualFunc(f.legs(workspace), newer.legs(workspace), sameLeg) {
			return false
		}
		ran := map[[2]string]bool{}
		for _, item := range newer.Result.Items {
			ran[[2]string{item.ID, item.Name}] = true
		}
		return !slices.ContainsFunc(f.Result.Items, func(item result.Item) bool { return !ran[[2]string{item.ID, item.Name}] })
	})
}

// isDuplicate reports whether nothing would be lost with the file. legs are those of the report's inputs.
func (f *File) isDuplicate(originals []*File, legs []result.Leg, workspace string) bool {
	if f.Kind == ingest.KindResults {
		// A leg's own file is still an input when merged results hold it too.
		originals = slices.DeleteFunc(slices.Clone(originals), (*File).IsReportOutput)
	}
	var results []*result.Result
	for _, original := range originals {
		if original.Result != nil {
			results = append(results, original.Result)
		}
	}
	switch f.Kind {
	case ingest.KindJUnit:
		own := f.Alone(workspace)
		for i, leg := range own.Legs {
			if at := slices.IndexFunc(legs, func(other result.Leg) bool { return other.MayBeCalled(leg.Name) }); at >= 0 {
				own.Legs[i].Profile = legs[at].ProfileName()
			}
		}
		return (len(own.Items) > 0 || len(own.DefinitionErrors) > 0) && containAll(results, own, false)
	case ingest.KindResults, ingest.KindLCOV:
		parts := comparedFiles(append(slices.Clone(originals), f), workspace)
		at := slices.IndexFunc(parts, func(p *comparedFile) bool { return p.File == f })
		own, others := parts[at], slices.Delete(slices.Clone(parts), at, at+1)
		if !own.hits.duplicates(hitsOfAll(others)) {
			return false
		}
		for _, leg := range legs {
			delete(own.runs, runKey(leg))
		}
		return f.Kind == ingest.KindLCOV || len(own.legs) > 0 && len(own.runs) == 0 && containAll(results, f.Result, true)
	}
	return false
}
