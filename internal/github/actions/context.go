package actions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Context describes the run that a step belongs to. A field that the runner does not provide is zero.
type Context struct {
	EventName string
	// Repository is owner/name.
	Repository string
	ServerURL  string
	APIURL     string
	// SHA is the commit that was checked out: for a pull request, the test merge commit.
	SHA string
	// Branch is the pull request's head branch, else the branch or tag of the run.
	Branch string
	// BaseBranch is what the run is compared with: the target of a pull request or merge queue,
	// the default branch for a tag, else the run's own branch.
	BaseBranch string
	// Workflow is the name of the top-level workflow, and WorkflowFile its file name, such as ci.yml.
	Workflow, WorkflowFile string
	RunID                  int64
	RunAttempt             int
	Workspace              string
	// TempDir is emptied after the job.
	TempDir string
	Debug   bool
	// PullRequest is nil for other events.
	PullRequest *PullRequest
}

// PullRequest is the pull request as it was when the run started.
type PullRequest struct {
	Number           int
	Draft            bool
	HeadSHA, BaseSHA string
}

type eventPayload struct {
	PullRequest *struct {
		Number     int
		Draft      bool
		Head, Base struct{ SHA string }
	} `json:"pull_request"`
	MergeGroup struct {
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	}
}

// Context reads the runner's variables and the event's payload.
func (s *Step) Context() (Context, error) {
	var event eventPayload
	if path := s.getenv("GITHUB_EVENT_PATH"); path != "" {
		payload, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(payload, &event)
		}
		if err != nil {
			return Context{}, fmt.Errorf("the event in GITHUB_EVENT_PATH: %w", err)
		}
	}
	run := Context{
		EventName:    s.getenv("GITHUB_EVENT_NAME"),
		Repository:   s.getenv("GITHUB_REPOSITORY"),
		ServerURL:    s.getenv("GITHUB_SERVER_URL"),
		APIURL:       s.getenv("GITHUB_API_URL"),
		SHA:          s.getenv("GITHUB_SHA"),
		Branch:       cmp.Or(s.getenv("GITHUB_HEAD_REF"), s.getenv("GITHUB_REF_NAME")),
		Workflow:     s.getenv("GITHUB_WORKFLOW"),
		WorkflowFile: workflowFile(s.getenv("GITHUB_WORKFLOW_REF")),
		Workspace:    s.getenv("GITHUB_WORKSPACE"),
		TempDir:      cmp.Or(s.getenv("RUNNER_TEMP"), os.TempDir()),
		Debug:        s.getenv("RUNNER_DEBUG") == "1",
	}
	run.RunID, _ = strconv.ParseInt(s.getenv("GITHUB_RUN_ID"), 10, 64)
	run.RunAttempt, _ = strconv.Atoi(s.getenv("GITHUB_RUN_ATTEMPT"))
	run.BaseBranch = cmp.Or(s.getenv("GITHUB_BASE_REF"), strings.TrimPrefix(event.MergeGroup.BaseRef, "refs/heads/"), run.Branch)
	if s.getenv("GITHUB_REF_TYPE") == "tag" {
		run.BaseBranch = event.Repository.DefaultBranch
	}
	if pr := event.PullRequest; pr != nil {
		run.PullRequest = &PullRequest{Number: pr.Number, Draft: pr.Draft, HeadSHA: pr.Head.SHA, BaseSHA: pr.Base.SHA}
	}
	return run, nil
}

// workflowFile takes ci.yml from owner/repo/.github/workflows/ci.yml@refs/heads/main.
func workflowFile(ref string) string {
	_, rest, _ := strings.Cut(ref, "/.github/workflows/")
	file, _, _ := strings.Cut(rest, "@")
	return file
}
