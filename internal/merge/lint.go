package merge

import (
	"slices"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

// Finding is a linter's finding with its place in the repository.
type Finding struct {
	result.Finding
	// Path starts at the repository root if InRepository is set.
	Path         string
	InRepository bool
}

// distinctFindings lists each finding once, however its files spell its path.
func distinctFindings(files []File, legs []result.Leg, workspace string) []Finding {
	var all []result.Finding
	for _, file := range files {
		all = append(all, file.Lint...)
	}
	var inferred []string
	for _, finding := range all {
		if root := ingest.RunnerRoot(result.URIPath(finding.URI)); root != "" && !slices.Contains(inferred, root) {
			inferred = append(inferred, root)
		}
	}
	roots := result.RootsOf(append(slices.Clone(legs), result.Leg{Root: workspace}), inferred...)
	seen := map[result.Finding]bool{}
	var findings []Finding
	for _, finding := range all {
		key := finding
		path, inside := roots.Relative(finding.URI)
		if key.URI = path; !seen[key] {
			seen[key] = true
			findings = append(findings, Finding{finding, path, inside})
		}
	}
	return findings
}
