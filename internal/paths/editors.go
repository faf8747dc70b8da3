package paths

import (
	"path/filepath"
	"regexp"
	"sync"
)

// editorFile matches the backups, locks and temporary files of Vim, Emacs, JetBrains' editors, gedit, Kate and macOS, and Julia's counts of lines.
var editorFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\.#.*|#.*#|.*~|\..*\.sw[a-z]|.*\.kate-swp|4913|.*___jb_\w+___|\.goutputstream-.*|\.DS_Store|.*\.jl\.(\d+\.)?(cov|mem))$`)
})

// IsEditorFile reports whether a file is one that a tool leaves beside the user's, and that no test reads.
func IsEditorFile(path string) bool {
	return editorFile().MatchString(filepath.Base(path))
}
