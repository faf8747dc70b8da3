package coverage

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// source is a file that coverage is measured for, with what Julia has reported about it.
type source struct {
	path      string
	functions []function
	unparsed  bool
	// codeless has the lines of statements, such as a bare `let`, that compile to no code of their own.
	codeless map[int]bool
	// hits has an entry, by line, for each counter. inferred has the first lines of methods that the compiler worked on.
	hits     map[int]int64
	inferred map[int]bool
}

func findSources(packageDir string, folders []string) []*source {
	var sources []*source
	// One folder may lie inside another.
	seen := map[string]bool{}
	for _, folder := range folders {
		// os.DirFS would refuse names that are not UTF-8. With the trailing separator, WalkDir follows src if it is a link.
		top := filepath.Join(packageDir, folder) + string(os.PathSeparator)
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err == nil && entry.IsDir() && path != top && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case err == nil && strings.HasSuffix(path, ".jl") && !seen[path]:
				seen[path] = true
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					sources = append(sources, &source{path: path, hits: map[int]int64{}, inferred: map[int]bool{}, codeless: map[int]bool{}})
				}
			}
			return nil
		})
	}
	return sources
}

func (s *source) add(line int, hits int64) {
	s.hits[line] += min(hits, math.MaxInt64-s.hits[line])
}

func (s *source) warning(line int, message string) result.Diagnostic {
	return result.Diagnostic{Message: strings.ToValidUTF8(message, "\uFFFD"), URI: result.FileURI(s.path), Line: line, Column: min(line, 1)}
}
