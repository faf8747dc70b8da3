package api

import (
	"context"
	"strings"

	"github.com/google/go-github/v62/github"
)

// The reusable workflow goes on to build the compile cache after a green report. Until that ends, and for good if the next
// push cancels it, the run's conclusion does not show its verdict.

func isUnfinished(run *github.WorkflowRun) bool {
	return run.GetConclusion() == "" || run.GetConclusion() == "cancelled"
}

// passedBeforePrecompiling reports whether a run has precompile jobs, and every report job of it passed.
func (c *Client) passedBeforePrecompiling(ctx context.Context, id int64) (bool, error) {
	var reported, precompiles bool
	options := &github.ListWorkflowJobsOptions{ListOptions: github.ListOptions{PerPage: pageSize}}
	for {
		page, response, err := c.github.Actions.ListWorkflowJobs(ctx, c.owner, c.name, id, options)
		if isGone(err) {
			return false, nil
		}
		if err != nil {
			return false, explain(err, readPermission)
		}
		for _, job := range page.Jobs {
			// GitHub puts the names of the calling jobs in front.
			switch name := job.GetName(); {
			case strings.HasSuffix(name, " / report") && job.GetConclusion() != "success":
				return false, nil
			case strings.HasSuffix(name, " / report"):
				reported = true
			case strings.Contains(name, " / precompile Julia "):
				precompiles = true
			}
		}
		if options.Page = response.NextPage; options.Page == 0 {
			return reported && precompiles, nil
		}
	}
}
