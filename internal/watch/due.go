package watch

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/session"
	"github.com/jlci/jlci/internal/suite"
)

// due knows which jobs the edits call for. A provisional run takes those that the latest edits are about.
// A fresh run takes every job whose last fresh pass may no longer hold, so its verdict is that of the whole selection.
type due struct {
	// passed has, by id, the jobs that passed or were skipped in a fresh run, with their text then. seen has the text of any that has run.
	passed map[string]version
	seen   map[string]digest
	// failed has those that failed when they last ran, provisionally or not.
	failed map[string]bool
	// failedFresh has those that failed in the last fresh run, with their text then.
	failedFresh map[string]version

	// edits are those since the last run that ended, by path.
	edits map[string]change
	// wantsAll and wantsFailed come from keys, and from edits that may affect any test.
	wantsAll, wantsFailed bool
	// chosen has the jobs of the run that is under way.
	chosen map[string]version
	// isNarrow says that a fresh run leaves some of the selected jobs out.
	isNarrow bool
}

// version tells one text of a job, with its setups, from another.
type version struct {
	digest
	isScript bool
}

func newDue() *due {
	return &due{passed: map[string]version{}, seen: map[string]digest{}, failed: map[string]bool{}, edits: map[string]change{}, chosen: map[string]version{}}
}

// versionOf leaves out where the job is, since an edit above it moves it.
func versionOf(job *suite.Job) version {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %v", job.Body.Text, job.Skip.Text, job.Tags, job.Setups, []any{job.DefaultImports, job.FailFast, job.Retries, job.Timeout, job.Package.Dialect})
	for used, next := slices.Clone(job.Setups), 0; next < len(used); next++ {
		setup := job.Package.Setups[used[next]]
		if setup == nil {
			continue
		}
		fmt.Fprintf(hash, "%q %v", setup.Body.Text, setup.Snippet)
		// One setup may import another.
		for _, name := range slices.Sorted(maps.Keys(job.Package.Setups)) {
			if !slices.Contains(used, name) && strings.Contains(setup.Body.Text, name) {
				used = append(used, name)
			}
		}
	}
	return version{digest(hash.Sum(nil)), job.Script != nil}
}

func (d *due) noteChanges(changes []change) {
	for _, c := range changes {
		switch {
		case c.isInItems():
		case !paths.IsJuliaFile(c.path) || !isIn(c.path, "test"):
			d.wantAll()
			continue
		default:
			// A script or any item may include the file.
			clear(d.passed)
		}
		d.edits[c.path] = d.edits[c.path].then(c)
	}
}

func (d *due) wantAll() {
	d.wantsAll = true
	clear(d.passed)
}

// chooseProvisional also makes those jobs due for the fresh run, which follows whether or not there is a provisional one.
func (d *due) chooseProvisional(selected []*suite.Job) []*suite.Job {
	hasItemsIn := map[string]bool{}
	for _, job := range selected {
		hasItemsIn[job.File] = hasItemsIn[job.File] || job.Script == nil
	}
	editsScripts, editsHelpers := false, false
	for path, c := range d.edits {
		editsScripts, editsHelpers = editsScripts || !c.isInItems() || !hasItemsIn[path], editsHelpers || !c.hasItems()
	}
	// Each is tried only if those before it find nothing.
	for _, isWanted := range []func(*suite.Job) bool{
		func(job *suite.Job) bool {
			isEdited := job.Script != nil && editsScripts || job.Script == nil && d.isEdited(job)
			return d.wantsAll || d.wantsFailed && d.failed[job.ID] || isEdited && len(d.edits) > 0
		},
		func(job *suite.Job) bool { return d.edits[job.File].path != "" },
		func(*suite.Job) bool { return editsHelpers },
	} {
		if jobs := d.choose(selected, isWanted); len(jobs) > 0 {
			for _, job := range jobs {
				delete(d.passed, job.ID)
			}
			return jobs
		}
	}
	return nil
}

// isEdited is false for an item that has never run, unless it is in a file that was saved.
func (d *due) isEdited(job *suite.Job) bool {
	if seen, hasRun := d.seen[job.ID]; hasRun {
		return seen != versionOf(job).digest
	}
	return d.edits[job.File].path != ""
}

// beginFresh gives the function that chooses a fresh run's jobs, for one variant after another.
func (d *due) beginFresh() func(selected []*suite.Job) []*suite.Job {
	d.isNarrow = false
	return func(selected []*suite.Job) []*suite.Job {
		jobs := d.choose(selected, func(job *suite.Job) bool { return d.passed[job.ID] != versionOf(job) })
		d.isNarrow = d.isNarrow || len(jobs) < len(selected)
		return jobs
	}
}

func (d *due) choose(selected []*suite.Job, isWanted func(*suite.Job) bool) (jobs []*suite.Job) {
	for _, job := range selected {
		if isWanted(job) {
			jobs, d.chosen[job.ID] = append(jobs, job), versionOf(job)
		}
	}
	return jobs
}

// rank puts what was edited first, and then what failed.
func (d *due) rank(job *suite.Job) int {
	seen, hasRun := d.seen[job.ID]
	switch {
	case hasRun && seen != d.chosen[job.ID].digest && d.chosen[job.ID] != version{} || !hasRun && d.edits[job.File].path != "":
		return 0
	case d.failed[job.ID]:
		return 1
	}
	return 2
}

func (d *due) focus(script *suite.Job) session.Focus {
	if d.wantsAll || d.wantsFailed {
		return session.Focus{Failed: d.failed[script.ID]}
	}
	focus := session.Focus{Lines: map[string][]int{}}
	for path, c := range d.edits {
		if !c.isInItems() {
			focus.Lines[path] = c.lines()
		}
	}
	return focus
}

// noteFreshRun is noteRun for one that is fresh. It reports whether a job that had failed passed without an edit, while others did not run.
func (d *due) noteFreshRun(failed map[string]bool) (isInDoubt bool) {
	before := d.failedFresh
	// Every job that failed and is still selected has run again, unless --failfast kept it from that.
	d.failed, d.failedFresh = map[string]bool{}, map[string]version{}
	for id, hasFailed := range failed {
		chosen, isKnown := d.chosen[id]
		if delete(d.passed, id); hasFailed {
			d.failedFresh[id] = chosen
		} else if isKnown {
			d.passed[id], isInDoubt = chosen, isInDoubt || d.isNarrow && before[id] == chosen
		}
	}
	d.noteRun(failed)
	return isInDoubt
}

// noteRun takes in a run that went to its end. failed has an entry for each job that was not kept from running.
func (d *due) noteRun(failed map[string]bool) {
	for id, hasFailed := range failed {
		// A part of a script may pass while the rest still fails.
		if d.seen[id] = d.chosen[id].digest; hasFailed || !d.chosen[id].isScript {
			d.failed[id] = hasFailed
		}
	}
	d.wantsAll, d.wantsFailed = false, false
	clear(d.edits)
	clear(d.chosen)
}

func (d *due) hasFailures() bool {
	return slices.Contains(slices.Collect(maps.Values(d.failed)), true)
}
