package worker

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// Activation is what a worker needs before its first item.
type Activation struct {
	Package    *suite.Package
	SandboxDir string
	// LogLevel is debug, info, warn or error.
	LogLevel string
	InitFile string
	// Arguments become ARGS.
	Arguments      []string
	GCBetweenItems bool
	// Images and ImageNotes are as in protocol.Activate.
	Images     []string
	ImageNotes string
}

// Limits bound an item's own time or that of each of a script's test sets, and that of each of its setup modules. Zero means none.
type Limits struct {
	Job   time.Duration
	Setup time.Duration
}

// Activate puts the worker in a package's environment and runs the user's start-up file.
func (p *Process) Activate(ctx context.Context, a Activation, limit time.Duration) Reply {
	p.traces.PackageDir = a.Package.Dir + string(os.PathSeparator)
	message := p.config.activation(a)
	if p.config.Terminal != nil {
		message.LoadPath = withUserTools(message.LoadPath)
	}
	reply := p.exchange(ctx, request{message: message, limit: limit, place: place{a.InitFile, 1}})
	return p.asPrerequisite(reply, "The worker could not be started")
}

func (c Config) activation(a Activation) protocol.Activate {
	env := c.Julia.Env
	userLoadPath := install.Getenv(env, "JULIA_LOAD_PATH")
	// A script gets no more than Pkg.test gives it, so a library that it has not declared does not load.
	loadPath, project := slices.Concat([]string{"@", a.SandboxDir}, ExtraLoadPath(c.Julia)), ""
	if !c.ForScript {
		loadPath, project = append(loadPath, "@stdlib"), a.SandboxDir
	}
	return protocol.Activate{
		PackageName: a.Package.Name, PackageDir: a.Package.Dir + string(os.PathSeparator), IsReTestItems: a.Package.Dialect == suite.ReTestItems,
		GCBetweenItems: a.GCBetweenItems, LogLevel: a.LogLevel, InitFile: a.InitFile, Arguments: a.Arguments, Project: project, LoadPath: loadPath,
		LoadPathVariable: cmp.Or(userLoadPath, joinPaths(loadPath...)), ProjectVariable: install.Getenv(env, "JULIA_PROJECT"),
		Images: a.Images, ImageNotes: a.ImageNotes,
	}
}

// ExtraLoadPath is what the tests' JULIA_LOAD_PATH adds to a worker's load path.
func ExtraLoadPath(julia *install.Julia) []string {
	var extra []string
	for _, entry := range filepath.SplitList(install.Getenv(julia.Env, "JULIA_LOAD_PATH")) {
		// Items change the working folder, so a relative entry is made absolute. An empty one would add the default environment.
		if expanded, _ := install.ParseLoadPath(entry); len(expanded) == 1 {
			extra = append(extra, expanded[0])
		}
	}
	return extra
}

// Load loads the package, precompiling it if need be.
func (p *Process) Load(ctx context.Context, pkg *suite.Package, limit time.Duration) Reply {
	r := request{
		message: protocol.LoadPackage{UsedInMain: pkg.UsedInMain},
		limit:   limit, place: place{filepath.Join(pkg.Dir, "src", pkg.Name+".jl"), 1},
	}
	reply := p.exchange(ctx, r)
	if reply.Status == result.Errored && len(reply.Messages) == 1 {
		reply.Messages[0] = p.precompileFailure(reply.Messages[0], reply.Output, r.place)
	}
	return p.asPrerequisite(reply, "The package "+pkg.Name+" could not be loaded")
}

// Run makes one attempt at a job, after its skip condition and the setup modules that this process lacks.
// Every setup that it names must exist.
// A script's cases go to listener, and its process ends with it.
func (p *Process) Run(ctx context.Context, job *suite.Job, attemptSeed int64, limits Limits, listener Listener) Reply {
	p.ranJobs = true
	stream := seed.OfJob(attemptSeed, job.ID)
	if job.Script != nil {
		return p.runScript(ctx, job, stream, limits.Job, listener)
	}
	dir := workingDir(job)
	r := request{limit: limits.Job, place: place{job.File, job.Line}, output: listener.Output}
	var warnings []result.Diagnostic
	if job.Skip.Text != "" {
		r.message = protocol.CheckSkip{WorkingDir: dir, Condition: codeIn(job.File, job.Skip), Seed: stream}
		reply := p.exchange(ctx, r)
		if reply.Status == result.Skipped && !reply.Interrupted {
			reply.Messages, reply.Perf = []result.Message{r.place.message("skip=" + job.Skip.Text)}, nil
		}
		if reply.Status != result.Passed {
			return reply
		}
		p.idleOutput.WriteString(reply.Output)
		warnings = reply.Warnings
	}
	for _, name := range job.Setups {
		setup := job.Package.Setups[name]
		if setup.Snippet || p.definedSetups[name] {
			continue
		}
		reply := p.defineSetup(ctx, setup, dir, seed.OfSetup(attemptSeed, name), limits.Setup)
		if reply.Status != result.Passed {
			return reply
		}
		warnings = append(warnings, reply.Warnings...)
	}
	reply := p.runItem(ctx, r, job, itemMessage(job, dir, stream))
	reply.Warnings = append(warnings, reply.Warnings...)
	p.addDamagedCachesHint(reply.Status, reply.Messages, reply.Output)
	return reply
}

func (p *Process) runItem(ctx context.Context, r request, job *suite.Job, message protocol.RunItem) Reply {
	if p.config.LaunchDebugger != nil {
		// Nobody else may enter the folder, since whoever connects can run any code.
		dir, err := os.MkdirTemp("", "jlci-")
		if err != nil {
			return Reply{Status: result.Errored, Messages: []result.Message{r.place.message("There is no place for the debugger's pipe: " + err.Error())}}
		}
		defer os.RemoveAll(dir)
		if message.DebugPipe = filepath.Join(dir, "debug"); runtime.GOOS == "windows" {
			message.DebugPipe = `\\.\pipe\` + filepath.Base(dir)
		}
	}
	r.message, r.job = message, job
	return p.exchange(ctx, r)
}

func itemMessage(job *suite.Job, dir string, stream int64) protocol.RunItem {
	message := protocol.RunItem{
		WorkingDir: dir, Name: job.Name, Body: codeIn(job.File, job.Body), DefaultImports: job.DefaultImports, FailFast: job.FailFast, Seed: stream,
	}
	for _, name := range job.Setups {
		used := protocol.ItemSetup{Name: name}
		if setup := job.Package.Setups[name]; setup.Snippet {
			used.IsSnippet, used.Snippet = true, codeIn(setup.File, setup.Body)
		}
		message.Setups = append(message.Setups, used)
	}
	return message
}

func setupMessage(setup *suite.Setup, dir string, stream int64) protocol.DefineSetup {
	return protocol.DefineSetup{WorkingDir: dir, Name: setup.Name, Body: codeIn(setup.File, setup.Body), Seed: stream}
}

func (p *Process) defineSetup(ctx context.Context, setup *suite.Setup, dir string, stream int64, limit time.Duration) Reply {
	reply := p.exchange(ctx, request{message: setupMessage(setup, dir, stream), limit: limit, place: place{setup.File, setup.Line}})
	if reply.NotStarted {
		return reply
	}
	p.definedSetups[setup.Name] = reply.Status == result.Passed
	if reply.Status.Failing() {
		reply.FailedSetup = setup.Name
	}
	return p.asPrerequisite(reply, "The setup module "+setup.Name+" failed")
}

// asPrerequisite adapts the reply to a request that jobs depend on. Any failure of it makes them errored,
// and its time does not count as theirs.
func (p *Process) asPrerequisite(reply Reply, headline string) Reply {
	reply.Duration, reply.Perf = 0, nil
	if !reply.Status.Failing() {
		p.idleOutput.WriteString(reply.Output)
		reply.Output = ""
		return reply
	}
	reply.Status = result.Errored
	p.addDamagedCachesHint(reply.Status, reply.Messages, reply.Output)
	for i := range reply.Messages {
		reply.Messages[i].Message = headline + ": " + reply.Messages[i].Message
	}
	return reply
}

// MemoryInUse is the fraction of the machine's memory that is in use, as Julia sees it, or 0 if it cannot say.
func (p *Process) MemoryInUse(ctx context.Context) (fraction float64, warnings []result.Diagnostic) {
	reply := p.exchange(ctx, request{message: protocol.MeasureMemory{}, limit: time.Minute})
	p.idleOutput.WriteString(reply.Output)
	switch {
	case reply.NotStarted:
		return 0, []result.Diagnostic{reply.NotStartedWarning()}
	case reply.Status.Failing():
		return 0, []result.Diagnostic{p.endedOutsideItems()}
	}
	return 1 - float64(reply.memory.FreeBytes)/float64(reply.memory.TotalBytes), reply.Warnings
}

func codeIn(file string, code suite.Code) protocol.Code {
	return protocol.Code{File: file, Line: code.Line, Text: code.Text}
}

func workingDir(job *suite.Job) string {
	if job.Package.Dialect == suite.ReTestItems {
		dir := filepath.Join(job.Package.Dir, "test")
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	return filepath.Dir(job.File)
}
