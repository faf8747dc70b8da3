package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jlci/jlci/internal/awake"
	"github.com/jlci/jlci/internal/compilecache"
	"github.com/jlci/jlci/internal/coverage"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/sandbox"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// Settings are what all the environments of a run have in common.
type Settings struct {
	// Options have been through Prepare.
	Options
	// Root is the repository's.
	Root     string
	CacheDir string
	// UpstreamDir, if not "", is the checkout that a downstream package is tested against. Coverage is then of that.
	UpstreamDir string
	Masker      secret.Masker
	// KeepWorkers says that another run may follow, and reuse the workers.
	KeepWorkers bool
	// Reloads says that a kept worker takes in edits instead of being replaced: through Pool.Reload, unless there is an Editor.
	Reloads bool
	// Sources has the files of the items and setups, which no worker keeps from one job to the next.
	Sources map[string]string
	// Reports are files that change with every run, and that no test reads.
	Reports []string
	// Spares may be nil.
	Spares *Spares
	// Uses, if not nil, is told of the files and folders that an environment was made from, before any of its code is loaded.
	Uses func(paths ...string)
	// Color gives a script --color=yes. Some suites pass only with it, and julia-runtest always gives it.
	Color bool
	// ItemsNameRunner says that an item may load TestItemRunner or ReTestItems, which must then not precompile in its time.
	ItemsNameRunner bool
	// CompileCaches is nil if the run has none.
	CompileCaches *compilecache.Set
	// Editor is nil unless the run is an editor's. Its kept workers are reloaded as a lease takes them.
	Editor *Editor
	// Debug receives a line for each step taken.
	Debug func(format string, args ...any)
}

var errActivationTimeout = errors.New("the activation timeout passed")

// juliaEnvironment is an Environment of real Julia processes.
type juliaEnvironment struct {
	*Settings
	julia     *install.Julia
	flags     []string
	pkg       *suite.Package
	key       string
	forScript bool
	// terminal is nil unless the workers are to have it.
	terminal *proc.Stdio

	prepare  sync.Once
	sandbox  *sandbox.Sandbox
	spares   spareSandboxes
	counters *coverage.Measurement
	cache    *compilecache.Cache
	// files are as they were before the first worker loaded anything, or at the last reload.
	files fileStates
	// reloads counts those, and isReloaded says that no lease has come since the last.
	reloads    int
	isReloaded bool
	// hasOtherSources says that the package was edited while a worker loaded it, so that files may not be what that has.
	hasOtherSources atomic.Bool
	// rehearsed has the files that Revise is ready for. It is nil until its workers have tried to load that.
	rehearsed map[string]bool
	// whyNoRevise is "" until its workers have failed to load that.
	whyNoRevise string
	// preloads says that a script's workers load the package as they start.
	preloads bool
	// lostCounters is whether a worker ended without writing its coverage.
	lostCounters atomic.Bool
	// isSkipped says that it is a downstream package's, and does not fit the checkout.
	isSkipped bool
}

// NewEnvironment makes the Environment of pkg on julia. Nothing happens until a worker is needed.
func NewEnvironment(settings *Settings, julia install.Julia, pkg *suite.Package) Environment {
	e := &juliaEnvironment{Settings: settings, julia: &julia, flags: settings.configure(&julia, false), pkg: pkg}
	e.key = keyOf(e)
	return e
}

// NewScriptEnvironment is NewEnvironment for the package's script. Each of its workers runs that once, and loads nothing beforehand.
func NewScriptEnvironment(settings *Settings, julia install.Julia, pkg *suite.Package) Environment {
	e := &juliaEnvironment{Settings: settings, julia: &julia, flags: settings.configure(&julia, true), pkg: pkg, forScript: true}
	if settings.Reloads && settings.Editor == nil {
		e.key = keyOf(e)
	}
	return e
}

// ServeOneRun has an environment's workers end within their run.
func ServeOneRun(environment Environment) {
	environment.(*juliaEnvironment).key = ""
}

func (e *juliaEnvironment) activationLimit() time.Duration {
	return time.Duration(e.ActivationTimeout)
}

func (e *juliaEnvironment) Start(ctx context.Context, name string, loadPackage bool) (startup Startup) {
	defer e.CompileCaches.Busy()()
	w := &juliaWorker{environment: e, log: &logFile{}}
	if e.LogDir != "" {
		w.log.path = filepath.Join(e.LogDir, "process-"+name+".log")
	}
	ctx, release := w.observe(ctx, name)
	defer release()
	began := time.Now()
	err := e.boot(ctx, w, &startup)
	e.Debug("worker %s: Julia %s and the environment of %s took %v", name, e.julia.Version, e.pkg.Name, time.Since(began))
	if err == nil && e.activate(ctx, w, loadPackage, &startup) {
		e.Debug("worker %s: ready after %v", name, time.Since(began))
		if e.Reloads && e.key != "" && !e.readFiles().hasSameSources(e.files) {
			e.hasOtherSources.Store(true)
		}
		w.followProcess()
		startup.Worker = w
		if e.terminal != nil {
			startup.Worker = terminalWorker{w}
		}
		return startup
	}
	startup.Warnings = append(startup.Warnings, w.Stop(ctx)...)
	startup.Output += w.TakeIdleOutput()
	var unresolved *sandbox.UnresolvedError
	var incompatible *sandbox.IncompatibleError
	switch {
	case errors.Is(context.Cause(ctx), errTerminated):
		startup.Failure, startup.OnlyLoadFailed = failureOf(errTerminated.Error()), false
	case ctx.Err() != nil:
		startup.Failure = nil
	case errors.As(err, &incompatible):
		e.isSkipped = true
		reason, ofPkg, _ := strings.Cut(incompatible.Reason, "\n")
		startup.SkipReason, startup.Output = reason, startup.Output+e.Masker.Mask(ofPkg)
		startup.Warnings = append(startup.Warnings, NotTested(e.pkg.Name, reason))
	case errors.As(err, &unresolved):
		startup.Failure = e.sandboxFailure(unresolved.Reason, &startup)
	case errors.Is(err, errActivationTimeout):
		startup.Failure = e.sandboxFailure(fmt.Sprintf("Timed out after %g s", e.activationLimit().Seconds()), &startup)
	// The run's other environments may have a Julia that works.
	case err != nil && e.Editor != nil:
		startup.Failure = failureOf(e.Masker.Mask(err.Error()))
	case err != nil:
		startup.Err = errors.New(e.Masker.Mask(err.Error()))
	}
	return startup
}

func failureOf(text string) *worker.Reply {
	return &worker.Reply{Messages: []result.Message{{Message: text}}}
}

// boot starts Julia. The first worker prepares the sandbox meanwhile, since neither needs the other.
func (e *juliaEnvironment) boot(ctx context.Context, w *juliaWorker, startup *Startup) error {
	if e.ActivationTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = awake.WithTimeout(ctx, e.activationLimit(), errActivationTimeout)
		defer cancel()
	}
	var preparing sync.WaitGroup
	var prepareErr, bootErr error
	if e.sandbox != nil {
		if w.sandbox, prepareErr = e.laterSandbox(ctx); prepareErr != nil {
			return cmp.Or(context.Cause(ctx), prepareErr)
		}
	}
	e.prepare.Do(func() {
		if e.Coverage {
			if e.counters, prepareErr = e.Measuring.Begin(e.julia, cmp.Or(e.UpstreamDir, e.pkg.Dir), e.CacheDir); prepareErr != nil {
				return
			}
		}
		e.cache = e.openCompileCache(ctx)
		preparing.Add(1)
		go func() {
			defer preparing.Done()
			if prepareErr = e.prepareSandbox(ctx, w.log, startup); prepareErr == nil {
				w.sandbox = e.sandbox
				e.cache.UseSandbox(e.sandbox.Dir, e.sandbox.DevelopedDirs)
			}
		}()
	})
	// Both may print to a terminal.
	if e.terminal != nil {
		preparing.Wait()
	}
	bootErr = e.startProcess(ctx, w)
	preparing.Wait()
	switch {
	case (bootErr != nil || prepareErr != nil) && ctx.Err() != nil:
		return context.Cause(ctx)
	case bootErr != nil:
		return bootErr
	}
	return prepareErr
}

func (e *juliaEnvironment) startProcess(ctx context.Context, w *juliaWorker) (err error) {
	config := worker.Config{
		Julia: e.julia, Flags: e.workerFlags(), ForScript: e.forScript, Dir: e.pkg.Dir, CacheDir: e.CacheDir, Masker: e.Masker, Log: w.log, Terminal: e.terminal,
	}
	if e.Editor != nil {
		config.LaunchDebugger = e.Editor.LaunchDebugger
	}
	// A spare has no counters and no log, and would have run an earlier text of a file that an option names.
	if !e.Coverage && e.LogDir == "" && len(e.JuliaArg) == 0 {
		if spare := e.Spares.take(ctx, config, e.cache != nil); spare != nil {
			w.process, w.recorder = spare.process, e.cache.RecorderIn(spare.traceDir)
			return nil
		}
	}
	w.recorder = e.cache.NewRecorder()
	config.OwnFlags = slices.Concat(e.coverageFlags(), w.recorder.Flags())
	w.process, err = worker.Start(ctx, config)
	return err
}

func (e *juliaEnvironment) workerFlags() []string {
	switch {
	case e.Color && (e.forScript || e.terminal != nil), e.Editor != nil && e.Editor.Color:
		return append([]string{"--color=yes"}, e.flags...)
	case e.terminal != nil:
		return append([]string{"--color=no"}, e.flags...)
	}
	return e.flags
}

// coverageFlags are for one process.
func (e *juliaEnvironment) coverageFlags() []string {
	if e.counters == nil {
		return nil
	}
	return e.counters.WorkerFlags()
}

func (e *juliaEnvironment) prepareSandbox(ctx context.Context, log io.Writer, startup *Startup) (err error) {
	if e.terminal != nil {
		log = e.terminal.Err
	}
	output := worker.NewTranscript(e.Masker, log)
	e.sandbox, err = sandbox.Prepare(ctx, e.sandboxRequest(output))
	startup.Output = output.Take()
	if err != nil {
		return err
	}
	if e.Uses != nil {
		e.Uses(slices.Concat(e.developedDirs(), e.namedFiles(), e.sandbox.InputFiles())...)
	}
	if e.key != "" {
		e.files = e.readFiles()
	}
	startup.Notes = e.sandbox.Notes
	for _, text := range e.sandbox.Warnings {
		startup.Warnings = append(startup.Warnings, result.Diagnostic{Message: text, URI: e.projectURI()})
	}
	return nil
}

func (e *juliaEnvironment) sandboxRequest(output io.Writer) sandbox.Request {
	request := e.resolution()
	request.Julia, request.PackageDir, request.JuliaFlags, request.CacheDir, request.Output = e.julia, e.pkg.Dir, e.precompileFlags(), e.CacheDir, output
	request.UpstreamDir = e.UpstreamDir
	if e.Editor != nil {
		request.ProjectDir = e.Editor.ProjectDir
	}
	request.ForItems = !e.forScript && !e.ItemsNameRunner
	return request
}

func (e *juliaEnvironment) activation(box *sandbox.Sandbox) worker.Activation {
	return worker.Activation{
		Package: e.pkg, SandboxDir: box.Dir, LogLevel: e.LogLevel, InitFile: e.WorkerInit, Arguments: e.TestArgs, GCBetweenItems: e.GCBetweenItems,
	}
}

// activate reports whether the worker became ready for jobs.
func (e *juliaEnvironment) activate(ctx context.Context, w *juliaWorker, loadPackage bool, startup *Startup) bool {
	w.observed.setStatus(Activating)
	activation := e.activation(w.sandbox)
	activation.Images, activation.ImageNotes = w.recorder.Images()
	reply := w.process.Activate(ctx, activation, e.activationLimit())
	if reply.Status == result.Passed && loadPackage && (!e.forScript || e.preloads) {
		startup.Warnings = append(startup.Warnings, reply.Warnings...)
		pkg := *e.pkg
		// A script imports what it needs itself.
		pkg.UsedInMain = pkg.UsedInMain && !e.forScript
		reply = w.process.Load(ctx, &pkg, e.activationLimit())
		startup.OnlyLoadFailed = true
	}
	startup.Warnings = append(startup.Warnings, reply.Warnings...)
	if reply.Status.Failing() {
		startup.Failure = &reply
	}
	return reply.Status == result.Passed
}

// sandboxFailure is the outcome of the jobs of a package that has no environment. Pkg's output moves into it.
func (e *juliaEnvironment) sandboxFailure(reason string, startup *Startup) *worker.Reply {
	reason = cmp.Or(worker.ExplainDamagedCaches(e.julia, reason+startup.Output), reason)
	message := result.Message{Message: "The test environment of " + e.pkg.Name + " could not be prepared: " + reason, URI: e.projectURI()}
	reply := &worker.Reply{Messages: []result.Message{message}, Output: startup.Output}
	startup.Output = ""
	return reply
}

func (e *juliaEnvironment) projectURI() string {
	return result.FileURI(project.File(e.pkg.Dir))
}

func (e *juliaEnvironment) BuildDir() string {
	if _, err := os.Stat(filepath.Join(e.pkg.Dir, "deps", "build.jl")); err != nil {
		return ""
	}
	return e.pkg.Dir
}

func (e *juliaEnvironment) Precompiling(since time.Time) []string {
	return worker.Precompiling(e.julia, since)
}

func (e *juliaEnvironment) Finish(ctx context.Context) ([]result.FileCoverage, []result.Diagnostic) {
	defer e.closeSandboxes()
	if e.counters == nil {
		return nil, nil
	}
	files, warnings := e.counters.Finish(ctx)
	if e.isSkipped {
		return nil, nil
	}
	if e.lostCounters.Load() {
		warnings = append(warnings, result.Diagnostic{
			Message: "coverage of " + e.pkg.Name + " is partial: a worker ended before it could write what it had covered",
		})
	}
	return files, warnings
}
