package watch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/paths"
)

// ignoredFolders are those of version control and of editors.
var ignoredFolders = []string{".git", ".hg", ".jj", ".svn", ".idea", ".vscode", "node_modules"}

// tree knows the files under some roots, and finds what has changed by looking at them again.
type tree struct {
	// roots and ignored are real paths of folders or files. A root inside an ignored folder counts.
	roots, ignored []string
	// outputs are the files that jlci's own streams go to.
	outputs []os.FileInfo
	// follow is called for each folder before it is read, so that no change can fall between the two.
	// unfollow is called for one that may have been moved, since the system would go on using its old name.
	follow, unfollow func(folder string)

	files   map[string]*file
	folders map[string]bool
}

// add takes in a root without reporting its files as changes.
func (t *tree) add(path string) {
	root, err := paths.Real(path)
	if err != nil || t.covers(root) {
		return
	}
	t.roots = append(t.roots, root)
	if paths.IsRegularFile(root) {
		// An editor may replace the file itself.
		t.follow(filepath.Dir(root))
	}
	// Those under an earlier root keep what is known of them, since a change may be on its way.
	(&scan{tree: t, seen: map[string]bool{}, isNew: map[string]bool{}, onlyAdds: true}).visit(root)
}

func (t *tree) covers(path string) bool {
	for ; !slices.Contains(t.roots, path); path = filepath.Dir(path) {
		if t.skips(path) || path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

func (t *tree) skips(path string) bool {
	return slices.Contains(ignoredFolders, filepath.Base(path)) || slices.Contains(t.ignored, path) || paths.IsEditorFile(path)
}

// look gives the changes at or under the paths. With rereads, it does not go by the size and time of a file of code.
func (t *tree) look(at []string, rereads bool) []change {
	s, hasFolder := &scan{tree: t, seen: map[string]bool{}, isNew: map[string]bool{}, rereads: rereads}, false
	looked := map[string]bool{}
	for _, path := range at {
		if t.covers(path) {
			looked[path], hasFolder = true, hasFolder || t.folders[path]
		}
	}
	isLookedAt := func(path string) bool {
		for ; !looked[path]; path = filepath.Dir(path) {
			if path == filepath.Dir(path) {
				return false
			}
		}
		return true
	}
	for folder := range t.folders {
		if hasFolder && isLookedAt(folder) {
			t.unfollow(folder)
		}
	}
	for _, path := range at {
		if looked[path] && !s.seen[path] {
			s.visit(path)
		}
	}
	isGone := func(path string) bool { return !s.seen[path] && isLookedAt(path) }
	// Going through all that is known costs too much for each save.
	candidates := maps.Keys(looked)
	if hasFolder {
		candidates = maps.Keys(t.files)
		maps.DeleteFunc(t.folders, func(path string, _ bool) bool { return isGone(path) || t.files[path] != nil })
	}
	for path := range candidates {
		if isGone(path) {
			s.note(path, nil)
		}
	}
	for i := range s.changes {
		for within := &s.changes[i].within; t.covers(filepath.Dir(*within)) && (s.isNew[*within] || !t.folders[*within]); {
			*within = filepath.Dir(*within)
		}
	}
	return s.changes
}

// hasMissingRoot says that nothing would tell of that one's return.
func (t *tree) hasMissingRoot() bool {
	return slices.ContainsFunc(t.roots, func(root string) bool { return !t.folders[root] && t.files[root] == nil })
}

type scan struct {
	*tree
	// seen has files and folders, and isNew folders.
	seen, isNew       map[string]bool
	rereads, onlyAdds bool
	changes           []change
}

func (s *scan) visit(path string) {
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&os.ModeSymlink != 0 {
		// A link elsewhere may lead to any amount of data.
		if isCode(path) || isIn(filepath.Join(path, "x"), "src", "ext", "test") {
			s.add(path)
		}
		s.seen[path] = true
		s.visitFile(path, info)
		return
	}
	switch {
	case err != nil:
	case info.IsDir():
		s.note(path, nil)
		s.seen[path], s.isNew[path], s.folders[path] = true, !s.folders[path], true
		s.follow(path)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if inner := filepath.Join(path, entry.Name()); !s.skips(inner) || slices.Contains(s.roots, inner) {
				s.visit(inner)
			}
		}
	case info.Mode().IsRegular() && !slices.ContainsFunc(s.outputs, func(output os.FileInfo) bool { return os.SameFile(output, info) }):
		s.seen[path] = true
		s.visitFile(path, info)
	}
}

func (s *scan) visitFile(path string, info os.FileInfo) {
	known := s.files[path]
	looksSame := known != nil && known.size == info.Size() && known.modified.Equal(info.ModTime())
	if known != nil && s.onlyAdds || looksSame && (!s.rereads || !known.isCode) {
		return
	}
	if now := readFile(path, info); !looksSame || now.content != known.content {
		s.note(path, now)
	}
}

// note takes nil for a file that is not there.
func (s *scan) note(path string, now *file) {
	if known := s.files[path]; known != now {
		s.changes = append(s.changes, change{path: path, before: known, after: now, within: filepath.Dir(path)})
	}
	if s.files[path] = now; now == nil {
		delete(s.files, path)
	}
}
