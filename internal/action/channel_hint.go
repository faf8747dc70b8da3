package action

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/matrix"
)

// unquotedChannelHint explains a channel that looks like YAML's reading of an unquoted 1.10, and that the
// package at or above path does not support. Otherwise it is empty: the run reports a broken project.
func unquotedChannelHint(channel, path string) string {
	hint := matrix.QuoteHint(strings.TrimSpace(channel))
	if hint == "" {
		return ""
	}
	dir, _ := filepath.Abs(path)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		pkg, _ := project.Load(dir)
		if pkg == nil || !pkg.IsPackage() {
			continue
		}
		lastPatch := semver.MustParse("1.1.1")
		if bound, _ := pkg.JuliaBound(); bound != nil && !bound.Admits(lastPatch) {
			return fmt.Sprintf("juliaup-channel is %s, outside the bound of %s (julia = %q). %s", channel, pkg.Name, bound, hint)
		}
		break
	}
	return ""
}
