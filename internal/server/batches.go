package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/session"
	"github.com/jlci/jlci/internal/suite"
)

// From a request for a run to the session's batches.

// maxTimeout keeps a limit within what a time.Duration holds.
const maxTimeout = 365 * 24 * time.Hour

// asFields renames, in the session's errors, the flags that a client gives as fields.
var asFields = strings.NewReplacer("--julia-cmd", "juliaCmd", "--threads", "juliaNumThreads", "--env-json", "juliaEnv")

func (s *server) createTestRun(ctx context.Context, params createTestRunParams) (any, error) {
	units, err := unitsOf(&params)
	if err != nil {
		return nil, err
	}
	if _, isTaken := s.runIDs.LoadOrStore(params.TestRunID, true); isTaken {
		return nil, invalid("a run with the testRunId %q is under way", params.TestRunID)
	}
	defer s.runIDs.Delete(params.TestRunID)
	r := &run{server: s, id: params.TestRunID, units: units, byProfile: map[string]*group{}, isFresh: true}
	var batches []session.Batch
	for _, g := range r.groupUnits() {
		if batch, err := r.batchOf(g, params.TestSetups); err != nil {
			r.refuse(g.units, err)
		} else if len(batch.Jobs) > 0 {
			batches = append(batches, batch)
		}
	}
	r.finishRest(ctx, s.session.RunBatches(ctx, batches, params.MaxProcessCount, r))
	return createTestRunResult{Status: "success", Coverage: r.coverageUnder(params.CoverageRootURIs), Fresh: r.isFresh}, nil
}

// group is the units that can share a process, whose log level is set as it starts.
type group struct {
	profile, logLevel string
	env               *environment
	units, scripts    []*unit
	byID              map[string]*unit
}

func (r *run) groupUnits() (groups []*group) {
	for _, u := range r.units {
		profile := u.LogLevel + " " + u.env.ID
		g := r.byProfile[profile]
		if g == nil {
			g = &group{profile: profile, logLevel: u.LogLevel, env: u.env, byID: map[string]*unit{}}
			r.byProfile[profile], groups = g, append(groups, g)
		}
		g.units, g.byID[u.TestItemID] = append(g.units, u), u
		if u.isScript() {
			g.scripts = append(g.scripts, u)
		}
	}
	return groups
}

// batchOf gives a verdict to each unit that it leaves out.
func (r *run) batchOf(g *group, setups []testSetup) (batch session.Batch, err error) {
	env := g.env
	if env.path == "" {
		return batch, fmt.Errorf("jlci runs only the tests of a package, and the packageUri %q is not the file: URI of one", env.PackageURI)
	}
	if batch.Request, err = r.requestFor(g); err != nil {
		return batch, err
	}
	batch.Setups, batch.Refused = env.setupsAmong(setups), func(err error) { r.refuse(g.units, errors.New(asFields.Replace(err.Error()))) }
	// A kept worker holds on to this, so it must not hold on to the run.
	all, described := r.processes, env.testEnvironment
	batch.Editor = session.Editor{
		ProjectDir: folderAt(env.ProjectURI).real, Color: env.Color, ContentHash: env.EnvContentHash,
		ProcessCreated: func(name string, terminate func()) session.ProcessObserver {
			return all.created(&described, name, terminate)
		},
	}
	// The package's own project is the default, whose sandbox is shared with jlci run.
	if batch.Editor.ProjectDir == env.real {
		batch.Editor.ProjectDir = ""
	}
	if env.Mode == debugMode {
		batch.Editor.LaunchDebugger = func(pipe string) { r.notify("launchDebugger", launchDebuggerParams{r.id, pipe}) }
	}
	for _, u := range g.units {
		if job, err := u.job(); err != nil {
			r.refuse([]*unit{u}, err)
		} else {
			batch.Jobs = append(batch.Jobs, job)
		}
	}
	return batch, nil
}

// requestFor takes from the package's settings file what the environment leaves open.
func (r *run) requestFor(g *group) (session.Request, error) {
	env, request := g.env, option.Defaults[session.Request]()
	settings, err := r.host.FindSettings(env.real)
	if err != nil {
		return request, err
	}
	request.Paths, request.ProfileName = []string{env.real}, g.profile
	request.Julia.Commands = []string{env.JuliaCmd}
	variables, _ := json.Marshal(env.JuliaEnv) // Texts and nulls always encode.
	request.Julia.EnvJSON = string(variables)
	workers := &request.Workers
	workers.JuliaArg, workers.Threads, workers.CheckBounds = env.JuliaArgs, env.JuliaNumThreads, env.CheckBounds
	workers.Coverage, workers.LogLevel = env.Mode == coverageMode, g.logLevel
	// juliaup's launcher takes a channel only as the first argument.
	if len(env.JuliaArgs) > 0 && strings.HasPrefix(env.JuliaArgs[0], "+") {
		request.Julia.Channels, workers.JuliaArg = []string{env.JuliaArgs[0][1:]}, env.JuliaArgs[1:]
	}
	settings.Given = map[string]bool{
		"julia-cmd": true, "juliaup-channel": true, "coverage": true, "log-level": true,
		"julia-arg": len(workers.JuliaArg) > 0, "threads": workers.Threads != "", "check-bounds": workers.CheckBounds != "",
	}
	request.Settings = settings
	return request, nil
}

func (env *environment) setupsAmong(all []testSetup) map[string]*suite.Setup {
	byName := map[string]*suite.Setup{}
	for _, setup := range all {
		if pathOf(setup.PackageURI) == env.path {
			line := max(setup.Line, 1)
			byName[setup.Name] = &suite.Setup{
				Name: setup.Name, File: env.realPath(setup.URI), Line: line, Snippet: setup.Kind == snippetKind, Body: suite.Code{Text: setup.Code, Line: line},
			}
		}
	}
	return byName
}

func (u *unit) job() (*suite.Job, error) {
	item := u.item
	job := &suite.Job{
		ID: item.ID, Name: item.Label, File: u.env.realPath(item.URI), Line: max(item.Line, 1), Body: suite.Code{Text: item.Code, Line: max(item.CodeLine, 1)},
		Setups: item.TestSetups, DefaultImports: item.UseDefaultUsings, Retries: item.OptionRetries, FailFast: item.OptionFailfast,
	}
	seconds := cmp.Or(u.Timeout, max(item.OptionTimeout, 0))
	// An item may stand at a breakpoint for any time, and the user would not expect it to start again.
	if u.env.Mode == debugMode {
		seconds, job.Retries = u.Timeout, 0
	}
	job.Timeout = time.Duration(min(seconds, maxTimeout.Seconds()) * float64(time.Second))
	if item.OptionSkip != nil && item.OptionSkip != false {
		job.Skip = suite.Code{Text: fmt.Sprint(item.OptionSkip), Line: job.Line}
	}
	switch {
	case job.File == "":
		return nil, fmt.Errorf("the uri %q is not a file: URI; an item runs only from a file that has a name", item.URI)
	case u.isScript() && u.env.Mode == debugMode:
		return nil, errors.New("only a test item can be debugged from an editor; to debug a script, use jlci repl or jlci run --interactive")
	case u.isScript():
		// An empty text would stand for the file on disk.
		job.Script, job.Setups, job.Body.Text = &suite.Script{}, nil, cmp.Or(strings.TrimPrefix(item.Code, "\uFEFF"), "\n")
	}
	return job, nil
}

// isScript goes by the protocol's own fields, since a client may drop any other. No @testitem's code starts where its file does.
func (u *unit) isScript() bool {
	item := u.item
	return item.Label == suite.ScriptName && item.CodeLine == 1 && item.CodeColumn == 1 &&
		u.env.realPath(item.URI) == filepath.Join(u.env.real, "test", suite.ScriptName)
}
