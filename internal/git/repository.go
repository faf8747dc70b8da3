// Package git asks git which lines of a work tree have changed, and fetches downstream packages. It never changes the user's repository.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
)

// howToDeepen names the branches, since a shallow clone usually follows only one.
const howToDeepen = `run git fetch --unshallow origin "+refs/heads/*:refs/remotes/origin/*", or give actions/checkout fetch-depth: 0`

var objectName = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// Repository is a work tree.
type Repository struct {
	// top is the work tree's folder, and root the one that paths are given from. In CI that may be a workspace around it.
	top, root string
	env       []string
}

// Open finds the work tree around dir. Its files will be named from root, which comes from paths.Real.
func Open(ctx context.Context, dir, root string, env []string) (*Repository, error) {
	// A hook has variables that name another repository or index, or name them from another folder.
	env = install.Unsetenv(env, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_DIFF_OPTS")
	r := &Repository{top: dir, root: root, env: append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")}
	top, err := r.output(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	r.top, err = paths.Real(top)
	return r, err
}

// Head is the commit that is checked out, with its parents, which a shallow clone may know only by name.
func (r *Repository) Head(ctx context.Context) (commit string, parents []string, err error) {
	if commit = r.commit(ctx, "HEAD"); commit == "" {
		return "", nil, errors.New("the repository has no commit yet")
	}
	text, err := r.output(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if parent, found := strings.CutPrefix(line, "parent "); found {
			parents = append(parents, parent)
		}
	}
	return commit, parents, err
}

// PathOf turns git's name for a file into its path from the root. It is false for a file outside that.
func (r *Repository) PathOf(name string) (string, bool) {
	path, err := filepath.Rel(r.root, filepath.Join(r.top, filepath.FromSlash(name)))
	return strings.ToValidUTF8(filepath.ToSlash(path), "\uFFFD"), err == nil && filepath.IsLocal(path)
}

// commit is the full name of the commit that ref names, or "".
func (r *Repository) commit(ctx context.Context, ref string) string {
	// No ref starts with a dash, and git would take it for an option.
	if strings.HasPrefix(ref, "-") {
		return ""
	}
	name, err := r.output(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if err != nil || !objectName.MatchString(name) {
		return ""
	}
	return name
}

// mergeBase is the last commit that ref and head have in common.
func (r *Repository) mergeBase(ctx context.Context, ref, head string) (string, error) {
	base := r.commit(ctx, ref)
	if base != "" {
		if common, err := r.output(ctx, "merge-base", base, head); err == nil {
			return common, nil
		}
	}
	shallow, err := r.output(ctx, "rev-parse", "--is-shallow-repository")
	switch {
	case err != nil:
		return "", err
	case base == "" && r.commit(ctx, "origin/"+ref) != "":
		return "", fmt.Errorf("there is no such commit or local branch; did you mean origin/%s?", ref)
	case base == "" && shallow == "true":
		return "", errors.New("it is not in this shallow clone; " + howToDeepen)
	case base == "":
		return "", errors.New("there is no such commit, branch or tag; if it is new, run git fetch")
	case shallow == "true":
		return "", errors.New("this shallow clone lacks the commit where HEAD branched from it; " + howToDeepen)
	}
	return "", errors.New("it has no commit in common with HEAD")
}

// output is what git prints, without the last newline.
func (r *Repository) output(ctx context.Context, args ...string) (string, error) {
	var text []byte
	err := r.run(ctx, args, func(stdout io.Reader) (err error) {
		text, err = io.ReadAll(stdout)
		return err
	})
	return strings.TrimSuffix(string(text), "\n"), err
}

func (r *Repository) run(ctx context.Context, args []string, read func(stdout io.Reader) error) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.quotePath=true"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.top, r.env, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("git cannot be started: %w", err)
	}
	readErr := read(stdout)
	_, _ = io.Copy(io.Discard, stdout)
	switch err := cmd.Wait(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && stderr.Len() > 0:
		return errors.New("git says: " + strings.Join(strings.Fields(strings.TrimPrefix(stderr.String(), "fatal: ")), " "))
	case err != nil:
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return readErr
}
