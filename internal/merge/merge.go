// Package merge combines the results of many legs into one Result. It reads no file.
package merge

import (
	"slices"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

// Options say what a merge needs to know besides the files.
type Options struct {
	// Expected lists the legs that should have reported. It is nil if they are not known,
	// and empty but not nil if the matrix was chosen to have no legs.
	Expected []ExpectedProfile
	// Workspace is the repository root on this machine, for files that do not give theirs.
	Workspace string
}

// ExpectedProfile is an entry of expected-profiles.
type ExpectedProfile struct {
	Name string `json:"name"`
	// AllowFailure is nil where the entry does not say.
	AllowFailure *bool `json:"allowFailure"`
	Shards       int   `json:"shards"`
}

// Merged is all that the files hold.
type Merged struct {
	Result *result.Result
	Lint   []Finding
	// NoLegsExpected is set if the matrix was chosen to have none.
	NoLegsExpected bool

	Files []ListedFile
	// FirstResultPath is the path of the first file whose results count, if there is one.
	FirstResultPath string
	// Notices say which files were ignored, and why.
	Notices []string
}

// Files merges the files that count, and lists them all. It changes none of them.
func Files(files []File, options Options) *Merged {
	m := &Merged{NoLegsExpected: options.Expected != nil && len(options.Expected) == 0}
	counted := m.selectFiles(files)
	if at := slices.IndexFunc(counted, func(file File) bool { return file.Result != nil }); at >= 0 {
		m.FirstResultPath = counted[at].Path
	}
	m.Result = combine(counted, options)
	m.Lint = distinctFindings(counted, m.Result.Legs, options.Workspace)
	return m
}

// Single gives the results of one run the form of merged results.
func Single(r *result.Result, workspace string) *Merged {
	return Files([]File{{File: ingest.File{Result: r}}}, Options{Workspace: workspace})
}

// combine merges the files' results, and records in them what was expected and did not arrive.
func combine(files []File, options Options) *result.Result {
	missing := &result.Result{}
	declared := map[string]bool{}
	for _, expected := range options.Expected {
		leg := result.NamedLeg(expected.Name)
		leg.Missing = true
		if expected.AllowFailure != nil {
			leg.AllowFailure, declared[leg.Name] = *expected.AllowFailure, *expected.AllowFailure
		}
		if expected.Shards > 1 {
			leg.Shard = &result.Shard{Count: expected.Shards}
		}
		missing.Legs = append(missing.Legs, leg)
	}
	results := []*result.Result{missing}
	empty := newEmptyLegs(files)
	for _, file := range files {
		switch {
		case file.Err != nil:
			allowed, known := declared[OwnerOf(file.Path, options.Expected)]
			missing.Unreadable = append(missing.Unreadable,
				result.Diagnostic{URI: file.Path, Message: file.Err.Error(), AllowFailure: allowed || !known && file.AllowFailure})
		case file.Result != nil:
			normal := ingest.Normalize(file.Result, options.Workspace)
			if len(normal.Legs) == 0 && len(normal.DefinitionErrors) > 0 && !file.AllowFailure {
				// With no leg of their own, these errors would be tolerated where all the other legs may fail.
				normal.Legs = []result.Leg{{Name: file.Path, Complete: true}}
			}
			empty.record(normal, file, declared[OwnerOf(file.Path, options.Expected)])
			resolveAllowFailure(normal, declared, file.AllowFailure)
			results = append(results, normal)
		}
	}
	missing.InferredRoots = ingest.RunnerRoots(missing)
	separateLegs(results)
	fillMissingIDs(results)
	return Results(results...)
}

// resolveAllowFailure decides which of r's legs may fail. What expected-profiles declared comes first.
// Otherwise a leg may fail if its file is in the folder of such legs, or if it says so itself.
func resolveAllowFailure(r *result.Result, declared map[string]bool, folder bool) {
	all, revoked := len(r.Legs) > 0 || folder, false
	for i := range r.Legs {
		leg := &r.Legs[i]
		allowed, known := declared[leg.Name]
		if !known {
			allowed, known = declared[leg.ProfileName()]
		}
		if !known {
			allowed = folder || leg.AllowFailure
		}
		revoked = revoked || leg.AllowFailure && !allowed
		leg.AllowFailure = allowed
		all = all && allowed
	}
	r.DefinitionErrors = slices.Clone(r.DefinitionErrors)
	for i := range r.DefinitionErrors {
		d := &r.DefinitionErrors[i]
		d.AllowFailure = all || d.AllowFailure && !revoked
	}
}
