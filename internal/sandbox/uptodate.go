package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// UpToDate reports whether Prepare, called now with the same request, would give the environment that
// is in Dir, without resolving or building. It starts no process. It says nothing of the packages' source code.
func (s *Sandbox) UpToDate() bool {
	s.entry.markUsed()
	// Another run may have resolved or built again since, which leaves the cache valid and this sandbox behind.
	saved := s.entry.loadSnapshot(s.request)
	return saved != nil && saved.sameEnvironment(s.snapshot) &&
		saved.isBuilt(s.request) && saved.buildRecordsDigest(s.request.CacheDir) == s.buildRecords &&
		hasOnlyFiles(s.Dir, saved.Files)
}

// sameEnvironment compares the inputs too: a developed package's artifacts, say, are in none of the sandbox's files.
func (s *snapshot) sameEnvironment(other *snapshot) bool {
	return maps.Equal(s.Files, other.Files) && maps.Equal(s.Inputs, other.Inputs) && slices.Equal(s.Needed, other.Needed)
}

func (s *snapshot) buildRecordsDigest(cacheDir string) string {
	var records []string
	for _, script := range s.Scripts {
		records = append(records, fingerprint(script.recordFile(cacheDir)))
	}
	return digest(records)
}

// hasOnlyFiles reports whether dir has exactly these files, by name and content.
func hasOnlyFiles(dir string, files map[string]string) bool {
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != len(files) {
		return false
	}
	for name, want := range files {
		if content, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(content) != want {
			return false
		}
	}
	return true
}

// InputFiles are the files that it was made from, and those that were looked for in vain.
func (s *Sandbox) InputFiles() []string {
	return slices.Collect(maps.Keys(s.snapshot.Inputs))
}
