package action

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/api"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/textfile"
)

// baselineTimeout is how long a job waits for GitHub before it goes on without a baseline.
const baselineTimeout = 3 * time.Minute

// baselines are the earlier runs that an action found. Either may be nil.
type baselines struct {
	green, newest *report.Baseline
	// err says why green is nil, unless none was asked for.
	err error
	// unexpected is set if the cause is anything but the lack of an earlier run.
	unexpected bool
}

// scoped is an artifact's name under the scope input.
func (a *action) scoped(name string) string {
	if scope := a.inputs.String("scope"); scope != "" {
		return name + "-" + scope
	}
	return name
}

func (a *action) resultsArtifact() string {
	return a.scoped("jlci-merged-results")
}

func (a *action) client() (*api.Client, error) {
	return api.New(a.github.APIURL, a.github.Repository, a.inputs.String("token"))
}

// findBaselines follows the baseline input. If anything goes wrong, the report just has no baseline.
func (a *action) findBaselines(ctx context.Context) baselines {
	choice := a.inputs.String("baseline")
	var found baselines
	var err error
	switch {
	case choice == "none":
		return found
	case namesPath(choice):
		found.green, err = command.LocalBaseline(ctx, choice, a.github.Workspace)
	default:
		runID, _ := strconv.ParseInt(choice, 10, 64) // 0 for auto
		found, err = a.downloadBaselines(ctx, runID)
	}
	found.err, found.unexpected = err, err != nil
	if found.green == nil && err == nil {
		found.err = fmt.Errorf("no earlier successful run on %s has its results", a.github.BaseBranch)
	}
	return found
}

// namesPath reports whether a value of the baseline input is a path.
func namesPath(baseline string) bool {
	runID, err := strconv.ParseInt(baseline, 10, 64)
	return baseline != "auto" && baseline != "none" && (err != nil || runID <= 0)
}

// downloadBaselines fetches the run runID or, for 0, the base branch's history.
func (a *action) downloadBaselines(ctx context.Context, runID int64) (found baselines, err error) {
	if runID == 0 && (a.github.BaseBranch == "" || a.github.RunID == 0) {
		return found, errors.New("this run has no base branch")
	}
	client, err := a.client()
	if err != nil {
		return found, err
	}
	dir, err := os.MkdirTemp(a.github.TempDir, "jlci-baseline-")
	if err != nil {
		return found, err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, baselineTimeout)
	defer cancel()
	var history api.History
	branch := ""
	if runID != 0 {
		history.Green, err = client.RunResults(ctx, runID, a.resultsArtifact(), dir)
	} else {
		branch = a.github.BaseBranch
		history, err = client.BranchHistory(ctx, a.github.RunID, branch, a.resultsArtifact(), dir)
	}
	read := func(run *api.Run) *report.Baseline {
		if run == nil {
			return nil
		}
		results, readErr := ingest.ReadResults(run.ResultsPath)
		if readErr != nil {
			err = cmp.Or(err, fmt.Errorf("the results of run %d: %w", run.ID, errors.Unwrap(readErr)))
			return nil
		}
		return &report.Baseline{Result: command.ForComparison(results, a.github.Workspace), Branch: branch, Label: fmt.Sprintf("run %d", run.ID), URL: run.URL}
	}
	found.green = read(history.Green)
	if history.Newest != history.Green {
		found.newest = read(history.Newest)
	}
	return found, err
}

// fetchBaseline writes the baseline's merged results to path, for shards to be balanced by.
// Without a green run, it uses a red one's. If there are none, notice may say why.
func (a *action) fetchBaseline(ctx context.Context, path string) (found bool, notice string) {
	baselines := a.findBaselines(ctx)
	baseline := cmp.Or(baselines.green, baselines.newest)
	if baseline == nil {
		return false, command.NoBaseline(baselines.err)
	}
	err := textfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(baseline.Result) })
	return err == nil, command.NoBaseline(err)
}
