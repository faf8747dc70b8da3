package api

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/go-github/v62/github"
)

// maxRunsTried limits the requests for a branch whose runs have no results, or only expired ones.
const maxRunsTried = 20

const readPermission = "actions: read"

// Run is an earlier workflow run whose merged results have been downloaded.
type Run struct {
	ID  int64
	URL string
	// ResultsPath is the downloaded file.
	ResultsPath string
}

// History is what a branch has to compare with. Either run may be nil, and both may be the same.
type History struct {
	// Green is the newest successful run, Newest the newest whatever its verdict.
	Green, Newest *Run
}

// BranchHistory downloads into dir the results of the pushes to branch that came before the run current,
// in the same workflow. With an error it still returns what it had found.
func (c *Client) BranchHistory(ctx context.Context, current int64, branch, artifact, dir string) (History, error) {
	var history History
	this, _, err := c.github.Actions.GetWorkflowRunByID(ctx, c.owner, c.name, current)
	if err != nil {
		return history, explain(err, readPermission)
	}
	options := &github.ListWorkflowRunsOptions{
		Branch: branch, Event: "push", ExcludePullRequests: true,
		ListOptions: github.ListOptions{PerPage: pageSize},
	}
	for tried, unfinished := 0, 0; ; {
		page, response, err := c.github.Actions.ListWorkflowRunsByID(ctx, c.owner, c.name, this.GetWorkflowID(), options)
		if err != nil {
			return history, explain(err, readPermission)
		}
		for _, candidate := range page.WorkflowRuns { // newest first
			if candidate.GetRunNumber() >= this.GetRunNumber() {
				continue
			}
			green := candidate.GetConclusion() == "success"
			red := candidate.GetConclusion() == "failure" || candidate.GetConclusion() == "timed_out"
			// A run that was cut short before its verdict has none: what it did not finish would look like failures.
			if isUnfinished(candidate) && unfinished < maxRunsTried {
				unfinished++
				if green, err = c.passedBeforePrecompiling(ctx, candidate.GetID()); err != nil {
					return history, err
				}
			}
			if wanted := green || red && history.Newest == nil; !wanted {
				continue
			}
			run, err := c.downloadRun(ctx, candidate, artifact, dir)
			if err != nil && !errors.Is(err, errNoArtifact) {
				return history, err
			}
			if history.Newest == nil {
				history.Newest = run
			}
			if green {
				history.Green = run
			}
			if tried++; history.Green != nil || tried == maxRunsTried {
				return history, nil
			}
		}
		if options.Page = response.NextPage; options.Page == 0 {
			return history, nil
		}
	}
}

// RunResults downloads into dir the results of the run id.
func (c *Client) RunResults(ctx context.Context, id int64, artifact, dir string) (*Run, error) {
	run, _, err := c.github.Actions.GetWorkflowRunByID(ctx, c.owner, c.name, id)
	if isGone(err) {
		return nil, fmt.Errorf("this repository has no run %d", id)
	}
	if err != nil {
		return nil, explain(err, readPermission)
	}
	return c.downloadRun(ctx, run, artifact, dir)
}
