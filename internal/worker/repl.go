package worker

import (
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// Repl is what a Julia with a prompt is to run when asked.
type Repl struct {
	// Item is nil unless that is an item. File is "" unless it is a plain suite's script, or another of its files.
	Item *suite.Job
	File string
	// ItemName tells Item from the others in its file.
	ItemName string
	Seed     int64
	// Reread is as in protocol.OpenRepl.
	Reread []string
	// Banner is shown before the first prompt.
	Banner string
}

// RunRepl runs Julia on config.Terminal until it exits. If the input is no terminal, Julia runs it as a script.
func RunRepl(ctx context.Context, config Config, activation Activation, repl Repl) (*os.ProcessState, error) {
	stdio := config.Terminal
	config.Terminal = nil
	sourceDir, err := installCompiled(ctx, config)
	if err != nil {
		return nil, err
	}
	message := repl.message(config.activation(activation), activation.Package)
	message.HasPrompt = stdio.ReadsTerminal()
	start := proc.Start
	if message.HasPrompt {
		config.Flags, start = append([]string{"-i", "--banner=no", "--history-file=yes"}, config.Flags...), stdio.StartOnTerminal
		fmt.Fprint(stdio.Err, repl.Banner)
	}
	// In hexadecimal no launcher or code page can change it.
	cmd := config.command(sourceDir, "-e", interactiveBootScript("repl.jl"), hex.EncodeToString(message.Encode()))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdio.In, stdio.Out, stdio.Err
	tree, err := start(cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", config.Julia.Path, err)
	}
	defer tree.Kill()
	defer context.AfterFunc(ctx, tree.Kill)()
	if wait := func() { _ = cmd.Wait() }; message.HasPrompt {
		stdio.LendCtrlC(wait)
	} else {
		wait()
	}
	return cmd.ProcessState, context.Cause(ctx)
}

// installCompiled is InstallSource, and has a worker precompile that if none has yet.
func installCompiled(ctx context.Context, config Config) (string, error) {
	sourceDir, err := InstallSource(ctx, config.CacheDir, config.ForScript)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(config.startedStamp(sourceDir)); err == nil {
		return sourceDir, nil
	}
	process, err := Start(ctx, config)
	if err == nil {
		process.Stop(ctx)
	}
	return sourceDir, err
}

func (r Repl) message(activate protocol.Activate, pkg *suite.Package) protocol.OpenRepl {
	// Even a script's prompt needs the standard libraries, if only for Pkg.
	if !slices.Contains(activate.LoadPath, "@stdlib") {
		activate.LoadPath = append(activate.LoadPath, "@stdlib")
	}
	activate.LoadPath = withUserTools(activate.LoadPath)
	testDir := filepath.Join(pkg.Dir, "test")
	message := protocol.OpenRepl{
		Activate: activate, WorkingDir: pkg.Dir, Runtests: filepath.Join(testDir, suite.ScriptName), Path: r.File, Seed: r.Seed, Reread: r.Reread,
	}
	if r.Item != nil {
		message.WorkingDir, message.Path, message.Name = workingDir(r.Item), r.Item.File, r.ItemName
	} else if info, err := os.Stat(testDir); err == nil && info.IsDir() {
		message.WorkingDir = testDir
	}
	return message
}

// EncodeJob is what Repl.Reread prints for a job. Every setup that it names must exist.
func EncodeJob(job *suite.Job, runSeed int64) []byte {
	stream := seed.OfJob(runSeed, job.ID)
	if job.Script != nil {
		return protocol.Encode(protocol.RunScript{File: job.File, Seed: stream})
	}
	var encoded []byte
	item := itemMessage(job, workingDir(job), stream)
	for _, name := range job.Setups {
		if setup := job.Package.Setups[name]; !setup.Snippet {
			encoded = append(encoded, protocol.Encode(setupMessage(setup, item.WorkingDir, seed.OfSetup(runSeed, name)))...)
		}
	}
	return append(encoded, protocol.Encode(item)...)
}
