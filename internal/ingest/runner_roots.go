package ingest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// runnerLayout matches where GitHub's runners check a repository R out: a fixed folder, then R/R.
// Most tools write absolute paths and do not say where the repository was, so this is all there is to go by.
var runnerLayout = regexp.MustCompile(`^(?:/home/runner/work|/Users/runner/work|[A-Z]:/a|/__w)/([^/]+)/([^/]+)/`)

// RunnerRoot is the repository root in a path, with slashes, from one of GitHub's runners. It is "" for any other path.
func RunnerRoot(path string) string {
	if match := runnerLayout.FindStringSubmatch(path); match != nil && match[1] == match[2] {
		return strings.TrimSuffix(match[0], "/")
	}
	return ""
}

// RunnerRoots lists, in order, each RunnerRoot among the URIs in r.
func RunnerRoots(r *result.Result) []string {
	uris := map[string]bool{}
	addMessages := func(messages []result.Message) {
		for i := range messages {
			uris[messages[i].URI] = true
			for _, frame := range messages[i].StackFrames {
				uris[frame.URI] = true
			}
		}
	}
	for i := range r.Items {
		if i == 0 || r.Items[i].URI != r.Items[i-1].URI {
			uris[r.Items[i].URI] = true
		}
		for k := range r.Items[i].Profiles {
			outcome := &r.Items[i].Profiles[k]
			addMessages(outcome.Messages)
			for _, attempt := range outcome.EarlierAttempts {
				addMessages(attempt.Messages)
			}
		}
	}
	for _, file := range r.Coverage {
		uris[file.URI] = true
	}
	for _, d := range slices.Concat(r.DefinitionErrors, r.Warnings, r.Unreadable) {
		uris[d.URI] = true
	}
	roots := map[string]bool{}
	for uri := range uris {
		roots[RunnerRoot(result.URIPath(uri))] = true
	}
	delete(roots, "")
	return slices.Sorted(maps.Keys(roots))
}
