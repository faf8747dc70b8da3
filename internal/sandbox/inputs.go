package sandbox

import (
	"path/filepath"
)

// inputs has the digest of every file that was read to make an environment, and "" for every file that
// was looked for and missing. The cache is invalid once any of them changes, appears or goes.
type inputs map[string]string

// find returns the first of the named files in dir that exists, or "".
func (in inputs) find(dir string, names ...string) string {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, seen := in[path]; !seen {
			in[path] = fileDigest(path)
		}
		if in[path] != "" {
			return path
		}
	}
	return ""
}

func (in inputs) unchanged() bool {
	for path, recorded := range in {
		if fileDigest(path) != recorded {
			return false
		}
	}
	return true
}
