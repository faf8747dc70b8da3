package worker

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

// The fields of each request are in the order that requests.jl takes them.

// Activation is what a worker needs before its first item.
type Activation struct {
	Package    *suite.Package
	SandboxDir string
	// LogLevel is debug, info, warn or error.
	LogLevel       string
	InitFile       string
	GCBetweenItems bool
}

// Limits bound an item's own time, and that of each of its setup modules. Zero means none.
type Limits struct {
	Item  time.Duration
	Setup time.Duration
}

// Activate puts the worker in a package's environment and runs the user's start-up file.
func (p *Process) Activate(ctx context.Context, a Activation, limit time.Duration) Reply {
	p.places.user = a.Package.Dir + string(os.PathSeparator)
	env := p.config.Julia.Env
	given := install.Getenv(env, "JULIA_LOAD_PATH")
	var extra []string
	for _, entry := range filepath.SplitList(given) {
		// Items change the working folder, so a relative entry is made absolute. An empty one would add the default environment.
		if expanded, _ := install.ParseLoadPath(entry); len(expanded) == 1 {
			extra = append(extra, expanded[0])
		}
	}
	loadPath := slices.Concat([]string{"@", a.SandboxDir}, extra, []string{"@stdlib"})
	fields := []string{
		"activate", a.Package.Name, p.places.user, strconv.FormatBool(a.Package.Dialect == suite.ReTestItems),
		strconv.FormatBool(a.GCBetweenItems), a.LogLevel, a.InitFile, a.SandboxDir,
		cmp.Or(given, joinPaths(loadPath...)), install.Getenv(env, "JULIA_PROJECT"),
	}
	reply := p.exchange(ctx, request{fields: append(fields, loadPath...), limit: limit, file: a.InitFile, line: 1})
	return p.preparation(reply, "The worker could not be started")
}

// Load loads the package, precompiling it if need be.
func (p *Process) Load(ctx context.Context, pkg *suite.Package, limit time.Duration) Reply {
	r := request{
		fields: []string{"load", strconv.FormatBool(pkg.UsedInMain)},
		limit:  limit, file: filepath.Join(pkg.Dir, "src", pkg.Name+".jl"), line: 1,
	}
	reply := p.exchange(ctx, r)
	if reply.Status == result.Errored && len(reply.Messages) == 1 {
		reply.Messages[0] = p.places.precompileFailure(reply.Messages[0], reply.Output, r)
	}
	return p.preparation(reply, "The package "+pkg.Name+" could not be loaded")
}

// Run makes one attempt at an item, after its skip condition and the setup modules that this process lacks.
// Every setup that it names must exist. If live is not nil, it receives the item's output as it comes.
func (p *Process) Run(ctx context.Context, item *suite.Job, limits Limits, listener Listener) Reply {
	p.ranItems = true
	dir := workingDir(item)
	own := request{limit: limits.Item, file: item.File, line: item.Line, live: listener.Output}
	var warnings []result.Diagnostic
	if item.Skip.Text != "" {
		own.fields = append([]string{"skip", dir}, codeFields(item.File, item.Skip)...)
		reply := p.exchange(ctx, own)
		if reply.Status == result.Skipped && !reply.Interrupted {
			reply.Messages, reply.Perf = []result.Message{own.message("skip=" + item.Skip.Text)}, nil
		}
		if reply.Status != result.Passed {
			return reply
		}
		p.idleOutput.WriteString(reply.Output)
		warnings = reply.Warnings
	}
	own.fields = slices.Concat([]string{"item", dir, item.Name}, codeFields(item.File, item.Body),
		[]string{strconv.FormatBool(item.DefaultImports), strconv.FormatBool(item.FailFast)})
	for _, name := range item.Setups {
		setup := item.Package.Setups[name]
		own.fields = append(own.fields, strconv.FormatBool(setup.Snippet))
		if setup.Snippet {
			own.fields = append(own.fields, codeFields(setup.File, setup.Body)...)
			continue
		}
		own.fields = append(own.fields, name)
		if p.setups[name] {
			continue
		}
		reply := p.defineSetup(ctx, setup, dir, limits.Setup)
		if reply.Status != result.Passed {
			return reply
		}
		warnings = append(warnings, reply.Warnings...)
	}
	own.item = item
	reply := p.exchange(ctx, own)
	reply.Warnings = append(warnings, reply.Warnings...)
	p.explainDamagedCaches(&reply)
	return reply
}

func (p *Process) defineSetup(ctx context.Context, setup *suite.Setup, dir string, limit time.Duration) Reply {
	fields := append([]string{"setup", dir, setup.Name}, codeFields(setup.File, setup.Body)...)
	reply := p.exchange(ctx, request{fields: fields, limit: limit, file: setup.File, line: setup.Line})
	if reply.NotStarted {
		return reply
	}
	p.setups[setup.Name] = reply.Status == result.Passed
	if reply.Status.Failing() {
		reply.FailedSetup = setup.Name
	}
	return p.preparation(reply, "The setup module "+setup.Name+" failed")
}

// preparation recasts the reply to something that items depend on: however it failed, they are errored,
// and its time is not theirs.
func (p *Process) preparation(reply Reply, headline string) Reply {
	reply.Duration, reply.Perf = 0, nil
	if !reply.Status.Failing() {
		p.idleOutput.WriteString(reply.Output)
		reply.Output = ""
		return reply
	}
	reply.Status = result.Errored
	p.explainDamagedCaches(&reply)
	for i := range reply.Messages {
		reply.Messages[i].Message = headline + ": " + reply.Messages[i].Message
	}
	return reply
}

// MemoryInUse is the fraction of the machine's memory that is in use, as Julia sees it, or 0 if it cannot say.
func (p *Process) MemoryInUse(ctx context.Context) (fraction float64, warnings []result.Diagnostic) {
	reply := p.exchange(ctx, request{fields: []string{"memory"}, limit: time.Minute})
	p.idleOutput.WriteString(reply.Output)
	switch {
	case reply.NotStarted:
		return 0, []result.Diagnostic{reply.AsWarning()}
	case reply.Status.Failing():
		return 0, []result.Diagnostic{p.endedOutsideItems()}
	}
	fraction, _ = strconv.ParseFloat(strings.Join(reply.values, ""), 64)
	return fraction, reply.Warnings
}

func codeFields(file string, code suite.Code) []string {
	return []string{file, strconv.Itoa(code.Line), code.Text}
}

func workingDir(item *suite.Job) string {
	if item.Package.Dialect == suite.ReTestItems {
		dir := filepath.Join(item.Package.Dir, "test")
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	return filepath.Dir(item.File)
}
