package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/proc"
)

// build runs those of the snapshot's scripts that are not built, and returns the snapshot to use after them.
func (b *builder) build(ctx context.Context, saved *snapshot, sandbox *Sandbox) (*snapshot, error) {
	var statePrefixes []string
	for _, script := range saved.Scripts {
		statePrefixes = append(statePrefixes, script.statePrefix(b.CacheDir))
	}
	// Every sandbox builds in the same checkouts. Locking in a fixed order prevents a deadlock.
	slices.Sort(statePrefixes)
	for _, file := range statePrefixes {
		lock, err := waitForLock(ctx, file+".lock", b.Output)
		if err != nil {
			return nil, err
		}
		defer lock.Close()
	}
	buildID := cmp.Or(saved.BuildID, rand.Text())
	records := make([]*buildRecord, len(saved.Scripts))
	for i, script := range saved.Scripts {
		if script.isBuilt(b.Request, saved.BuildID) {
			continue
		}
		// The previous build is invalid from here on, even if this one fails.
		if err := os.RemoveAll(script.recordFile(b.CacheDir)); err != nil {
			return nil, install.CacheError(err)
		}
		records[i] = &buildRecord{BuildID: buildID, Files: map[string]string{}}
		// A script is out of date once a dependency has been built again.
		for _, earlier := range saved.Scripts[:i] {
			records[i].Files[earlier.recordFile(b.CacheDir)] = ""
		}
		inUse := script.filesInUse(b.CacheDir)
		if err := b.runBuildScript(ctx, script, records[i]); err != nil {
			return nil, err
		}
		sandbox.warnIfReplaced(b.Request, script, inUse)
	}
	sandbox.useBuilds(b.Request, saved.Scripts)
	// Records are saved once all scripts have run, since one may write what another has used.
	for i, record := range records {
		if record == nil {
			continue
		}
		if err := record.save(b.Request, saved.Scripts[i]); err != nil {
			return nil, err
		}
	}
	// A script may write an artifacts or preferences file.
	if !saved.Inputs.unchanged() {
		again, err := b.resolveAll(ctx)
		if err != nil {
			return nil, err
		}
		saved = again
	}
	saved.BuildID, saved.Precompiled = buildID, map[string][]string{}
	return saved, nil
}

// runBuildScript avoids Pkg.build, which writes a log into the checkout.
func (b *builder) runBuildScript(ctx context.Context, script buildScript, record *buildRecord) error {
	if err := writeFolder(b.scratchProject(), script.Files); err != nil {
		return err
	}
	path, list := filepath.Join(script.Dir, "deps", "build.jl"), b.file("used-by-"+script.Package)
	fmt.Fprintln(b.Output, "Building", script.Package)
	before := fileStamps(script.Dir)
	cmd := b.command(b.scratchProject(), "-O0", "--", b.file("build.jl"), list, path)
	cmd.Dir = filepath.Dir(path)
	err := proc.Run(ctx, cmd)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		reason, _, _ := strings.Cut(b.describeExit(exit), "\nin expression starting at "+b.file("build.jl"))
		return unresolved("%s %s", path, reason)
	} else if err != nil {
		return err
	}
	touched := namedInDeps(script.Dir)
	for file, stamp := range fileStamps(script.Dir) {
		if stamp != before[file] {
			touched = append(touched, file)
		}
	}
	used, err := os.ReadFile(list)
	if err != nil {
		// The script exited without running its exit hooks, so nothing is known of what it read.
		record.Files[path] = outOfDate
	}
	record.add(b.Request, touched, string(used))
	return nil
}
