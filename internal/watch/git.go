package watch

import (
	"slices"

	"github.com/jlci/jlci/internal/git"
	"github.com/jlci/jlci/internal/paths"
)

// askGit says which of the files that are not code git tracks, and which it ignores. Outside a repository it says nothing.
func (w *watcher) askGit(changes []change) {
	byRoot := map[string][]*change{}
	for i := range changes {
		if c := &changes[i]; !isCode(c.path) {
			root := paths.RepositoryRoot(c.within, "")
			byRoot[root] = append(byRoot[root], c)
		}
	}
	for root, inRoot := range byRoot {
		repository, err := git.Open(w.ctx, root, root, w.host.Env)
		if err != nil {
			continue
		}
		// A command line has its limit.
		for some := range slices.Chunk(inRoot, 100) {
			var files []string
			for _, c := range some {
				files = append(files, c.path)
			}
			tracked, err := repository.Tracked(w.ctx, files)
			for _, c := range some {
				isTracked, isKnown := tracked[c.path]
				c.isTracked, c.isIgnored = isTracked, err == nil && !isKnown && !isIn(c.path, "src", "ext", "test", "deps")
			}
		}
	}
}
