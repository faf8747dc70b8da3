package sandbox

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/proc"
)

// runBuildScript runs the package's deps/build.jl, and returns the files whose loss would
// mean that the checkout is no longer built. Pkg.build is of no use here: it writes a log into the checkout.
func (b *builder) runBuildScript(ctx context.Context, l *layout, script string, versions manifest) ([]string, error) {
	deps := filepath.Dir(script)
	dir, err := b.buildEnvironment(ctx, l, versions)
	if err != nil {
		return nil, err
	}
	// Every Julia builds in the same checkout.
	lock, err := waitForLock(ctx, filepath.Join(b.CacheDir, "sandboxes", digest(l.pkg.dir)+".lock"), b.Output)
	if err != nil {
		return nil, err
	}
	defer lock.Close()

	before := fileStamps(l.pkg.dir)
	cmd := b.command(dir, "-O0", "--", script)
	cmd.Dir = deps
	err = proc.Run(ctx, cmd)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return nil, unresolved("%s %s", script, b.describeExit(exit))
	}
	var products []string
	for path, stamp := range fileStamps(l.pkg.dir) {
		// A script may leave alone what an earlier build made, which is mostly in deps.
		if stamp != before[path] || strings.HasPrefix(path, deps+string(os.PathSeparator)) {
			products = append(products, path)
		}
	}
	return products, err
}

// buildEnvironment is made from deps/Project.toml or the build target, with the tests' versions where they fit.
func (b *builder) buildEnvironment(ctx context.Context, l *layout, versions manifest) (string, error) {
	t, err := b.target(l, "build", "deps")
	if err != nil {
		return "", err
	}
	seed := manifest{}
	if l.manifest != nil {
		maps.Copy(seed, l.manifest.entries)
	}
	maps.Copy(seed, versions)
	l.developMembers(seed)
	if err := b.addTargetManifest(seed, l, t); err != nil {
		return "", err
	}
	resolved, err := b.resolveOrStartOver(ctx, l, resolveJob{target: t, seed: seed})
	if err != nil {
		return "", err
	}
	return b.scratchProject(), writeFolder(b.scratchProject(), t.files(resolved.text))
}
