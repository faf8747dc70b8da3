package git

import (
	"context"
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
)

var url = regexp.MustCompile(`^(?:(?:https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:)\S+$`)

// IsURL reports whether text is the address of a repository, by one of the protocols that only fetch.
func IsURL(text string) bool {
	return url.MatchString(text) && !strings.Contains(text, "#-")
}

// Fetch makes the folder dir a checkout of a repository's default branch, or of the branch, tag or commit after a # in address.
func Fetch(ctx context.Context, address, dir string, env []string) (commit string, err error) {
	address, revision, hasRevision := strings.Cut(address, "#")
	if !hasRevision {
		revision = "HEAD"
	}
	// A hook's variables would point git at the user's own repository.
	env = install.Unsetenv(env, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
	r := &Repository{top: dir, env: append(env, "GIT_TERMINAL_PROMPT=0")}
	for _, args := range [][]string{
		{"init", "--quiet"}, {"fetch", "--quiet", "--depth=1", "--", address, revision}, {"checkout", "--quiet", "--force", "--detach", "FETCH_HEAD"},
	} {
		if _, err := r.output(ctx, args...); err != nil {
			return "", err
		}
	}
	return r.commit(ctx, "HEAD"), nil
}
