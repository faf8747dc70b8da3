package git

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
)

// Lines has the added or changed lines of some files, by path. A file may have none.
type Lines = map[string][]result.LineRange

// diffFlags go with diff-tree and diff-index, which unlike git diff read few of the user's settings. They override the rest,
// and what .gitattributes may say. Their values are the defaults of git diff.
var diffFlags = []string{
	"-r", "--patch", "--unified=0", "--text", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all",
	"--diff-algorithm=myers", "--indent-heuristic", "-l1000",
}

// Changes are the lines of the tracked files that differ from the merge base of ref and HEAD, whether or not that is committed.
func (r *Repository) Changes(ctx context.Context, ref string) (Lines, error) {
	head, _, err := r.Head(ctx)
	if err != nil {
		return nil, err
	}
	base, err := r.mergeBase(ctx, ref, head)
	if err != nil {
		return nil, err
	}
	changes, err := r.diff(ctx, "diff-tree", "--find-renames", base, head)
	if err != nil {
		return nil, err
	}
	// Line ends count in commits, but not in the work tree, where they depend on core.autocrlf.
	edited, err := r.diff(ctx, "diff-index", "--no-renames", "--ignore-cr-at-eol", head)
	if err != nil || len(edited) == 0 {
		return changes, err
	}
	current, err := r.diff(ctx, "diff-index", "--find-renames", "--ignore-cr-at-eol", base)
	for path := range edited {
		changes[path] = current[path]
	}
	return changes, err
}

// Untracked lists the files that git neither tracks nor ignores.
func (r *Repository) Untracked(ctx context.Context) ([]string, error) {
	names, err := r.output(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	var files []string
	for name := range strings.SplitSeq(names, "\x00") {
		if path, inside := r.PathOf(name); inside && name != "" {
			files = append(files, path)
		}
	}
	return files, err
}

// Tracked says of each of the files whether git tracks it. It leaves out one that is ignored, or is neither tracked nor there.
func (r *Repository) Tracked(ctx context.Context, files []string) (map[string]bool, error) {
	names, err := r.output(ctx, append([]string{"--literal-pathspecs", "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--"}, files...)...)
	tracked := map[string]bool{}
	for entry := range strings.SplitSeq(names, "\x00") {
		if tag, name, isEntry := strings.Cut(entry, " "); isEntry {
			tracked[filepath.Join(r.top, filepath.FromSlash(name))] = tag != "?"
		}
	}
	return tracked, err
}

// Sees reports whether a change to any Julia file under one of the folders would show. It would not in a submodule,
// in another repository inside this one, or in an ignored folder.
func (r *Repository) Sees(ctx context.Context, folders []string) (bool, error) {
	names, err := r.output(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(names, "\x00") {
		if !strings.HasSuffix(name, ".jl") {
			continue
		}
		file := filepath.Join(r.top, filepath.FromSlash(name))
		if slices.ContainsFunc(folders, func(folder string) bool { return paths.WithinReal(folder, file) }) {
			return true, err
		}
	}
	return false, err
}

// diff also has the files that only lost lines, or were deleted.
func (r *Repository) diff(ctx context.Context, command string, args ...string) (Lines, error) {
	byPath := Lines{}
	err := r.run(ctx, slices.Concat([]string{command}, diffFlags, args, []string{"--"}), func(stdout io.Reader) error {
		byName, err := parseDiff(stdout)
		for name, lines := range byName {
			if path, inside := r.PathOf(name); inside {
				byPath[path] = lines
			}
		}
		return err
	})
	return byPath, err
}
