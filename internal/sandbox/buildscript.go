package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/proc"
)

// buildScript is the deps/build.jl of the package, or of a developed dependency.
type buildScript struct {
	Package, Dir string
	// Files are those of the project that it runs in.
	Files map[string]string
}

// stateFile is the start of the names of the files that all sandboxes share for the script's checkout.
func (s buildScript) stateFile(cacheDir string) string {
	dir, err := filepath.EvalSymlinks(s.Dir)
	if err != nil {
		dir = s.Dir
	}
	return filepath.Join(cacheDir, "sandboxes", digest(dir))
}

// planBuilds resolves an environment for each build script in a folder. Pkg builds the other packages when it installs them.
func (b *builder) planBuilds(ctx context.Context, l *layout, versions manifest, saved *snapshot) error {
	for _, entry := range versions.dependenciesFirst() {
		if entry.Path == "" {
			continue
		}
		dir := l.developedDir(entry)
		if b.inputs.find(filepath.Join(dir, "deps"), "build.jl") == "" {
			continue
		}
		owner := *l
		var err error
		if owner.pkg, err = b.project(dir); err != nil {
			return err
		} else if owner.pkg == nil {
			continue
		}
		t, resolved, err := b.buildEnvironment(ctx, &owner, versions)
		if err != nil {
			return err
		}
		saved.Scripts = append(saved.Scripts, buildScript{entry.name, dir, t.files(resolved.text)})
		for _, needed := range resolved.entries.sorted() {
			saved.Needed = append(saved.Needed, installed(b.Julia, needed)...)
		}
	}
	return nil
}

// buildEnvironment is made from deps/Project.toml or the build target, with the tests' versions where they fit.
func (b *builder) buildEnvironment(ctx context.Context, l *layout, versions manifest) (target, *resolution, error) {
	t, err := b.target(l, "build", "deps")
	if err != nil {
		return t, nil, err
	}
	seed := manifest{}
	if l.manifest != nil {
		maps.Copy(seed, l.manifest.entries)
	}
	maps.Copy(seed, versions)
	l.developMembers(seed)
	if err := b.addTargetManifest(seed, l, t); err != nil {
		return t, nil, err
	}
	resolved, err := b.resolveOrStartOver(ctx, l, resolveJob{target: t, seed: seed})
	return t, resolved, err
}

// build runs those of the snapshot's scripts that are not built, and returns the snapshot to use after them.
func (b *builder) build(ctx context.Context, saved *snapshot, sandbox *Sandbox) (*snapshot, error) {
	var stateFiles []string
	for _, script := range saved.Scripts {
		stateFiles = append(stateFiles, script.stateFile(b.CacheDir))
	}
	// Every sandbox builds in the same checkouts. One order of locking keeps two from waiting for each other.
	slices.Sort(stateFiles)
	for _, file := range stateFiles {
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
		// However this build ends, the one before it no longer counts.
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

// runBuildScript does without Pkg.build, which writes a log into the checkout.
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
		// The script left without its exit hooks, so nothing is known of what it read.
		record.Files[path] = outOfDate
	}
	record.add(b.Request, touched, string(used))
	return nil
}
