package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jlci/jlci/internal/git"
	"github.com/jlci/jlci/internal/github/api"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
)

// patchTimeout is how long a job waits for a pull request's changes before it goes on without them.
const patchTimeout = 2 * time.Minute

// checkoutAround is the work tree that holds path, or nil.
func (a *action) checkoutAround(ctx context.Context, path string) *git.Repository {
	path, err := paths.Real(path)
	if err != nil {
		return nil
	}
	checkout, err := git.Open(ctx, paths.Folder(path), a.RepositoryRoot(path), a.Env)
	if err != nil {
		return nil
	}
	return checkout
}

// pullRequestPatch is the lines that the pull request changes in the commit that is tested. It asks git, and GitHub
// if checkout is nil or too shallow. If both fail, the patch says why.
func (a *action) pullRequestPatch(ctx context.Context, checkout *git.Repository) *result.Patch {
	ctx, cancel := context.WithTimeout(ctx, patchTimeout)
	defer cancel()
	patch := &result.Patch{Base: cmp.Or(a.github.BaseBranch, "the base")}
	if err := a.findChanges(ctx, checkout, patch); err != nil {
		return &result.Patch{Base: patch.Base, Unknown: err.Error()}
	}
	return patch
}

func (a *action) findChanges(ctx context.Context, checkout *git.Repository, patch *result.Patch) error {
	tested, parents, err := a.testedCommit(ctx, checkout)
	if err != nil {
		return err
	}
	// By default the commit is GitHub's merge of the pull request, whose lines are not those of its head.
	// The event's base may be older than that merge's, so it would bring in other people's changes.
	pull, base, depth := a.github.PullRequest, "", 0
	switch {
	case tested == pull.HeadSHA:
		base = pull.BaseSHA
	case len(parents) == 2 && (parents[1] == pull.HeadSHA || tested == a.github.SHA && a.github.EventName == "pull_request"):
		base, depth = parents[0], 2
	default:
		return errors.New("the commit that is tested is neither the pull request's head nor its merge; set the input base")
	}
	if checkout != nil {
		if patch.Files, err = checkout.Changes(ctx, base); err == nil {
			return nil
		}
	}
	if err := a.downloadChanges(ctx, checkout, base, tested, patch); err != nil {
		return adviseCheckout(err, depth)
	}
	return nil
}

// takesToken is false for run-testitems, which cannot ask GitHub.
func (a *action) takesToken() bool {
	_, declared := a.inputs["token"]
	return declared
}

func adviseCheckout(cause error, depth int) error {
	return fmt.Errorf("%w; with actions/checkout and fetch-depth: %d, jlci needs no API for this", cause, depth)
}

func (a *action) testedCommit(ctx context.Context, checkout *git.Repository) (commit string, parents []string, err error) {
	if checkout != nil {
		return checkout.Head(ctx)
	}
	if !a.takesToken() {
		return "", nil, errors.New("git is missing, or cannot read the checkout; install it before actions/checkout, or give the minimum to report-ci-results")
	}
	client, err := a.client()
	if err == nil {
		parents, err = client.Parents(ctx, a.github.SHA)
	}
	if err != nil {
		return "", nil, adviseCheckout(err, 2)
	}
	return a.github.SHA, parents, nil
}

func (a *action) downloadChanges(ctx context.Context, checkout *git.Repository, base, tested string, patch *result.Patch) error {
	if !a.takesToken() {
		return errors.New("the checkout lacks the pull request's base")
	}
	client, err := a.client()
	if err != nil {
		return err
	}
	files, err := client.ChangedFiles(ctx, base, tested)
	patch.Files = git.Lines{}
	for _, file := range files {
		path := file.Name
		if checkout != nil {
			path, _ = checkout.PathOf(file.Name)
		}
		addChangedFile(patch, path, file)
	}
	return err
}

func addChangedFile(patch *result.Patch, path string, file api.ChangedFile) {
	switch lines, err := git.AddedLines(file.Hunks); {
	case file.IsNew:
		patch.Files[path] = []result.LineRange{result.WholeFile}
	case file.Hunks == "" || err != nil:
		patch.Unlisted = append(patch.Unlisted, path)
	default:
		patch.Files[path] = lines
	}
}
