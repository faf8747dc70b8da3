package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
)

// registries are those that this Julia can read: folders and, from 1.7 on, the descriptions of packed ones.
func registries(julia *install.Julia) []string {
	return slices.DeleteFunc(entriesOf(inDepots(julia, "registries")), func(path string) bool {
		packed := filepath.Ext(path) == ".toml" && julia.AtLeast(1, 7)
		return !packed && !paths.Exists(filepath.Join(path, "Registry.toml"))
	})
}

func registriesDigest(julia *install.Julia) string {
	var states []string
	for _, registry := range registries(julia) {
		states = append(states, registry, registryState(registry))
	}
	return digest(states)
}

// registryState reads a registry's own record of its content where it has one: General has too many files to visit.
func registryState(registry string) string {
	for _, record := range []string{registry, filepath.Join(registry, ".tree_info.toml")} {
		if state := fileDigest(record); state != "" {
			return state
		}
	}
	git := filepath.Join(registry, ".git")
	if head, err := os.ReadFile(filepath.Join(git, "HEAD")); err == nil {
		branch := strings.TrimSpace(strings.TrimPrefix(string(head), "ref:"))
		return digest(branch, fileDigest(filepath.Join(git, branch)), fileDigest(filepath.Join(git, "packed-refs")))
	}
	return digest(fileStamps(registry))
}

// lockRegistries is needed because Pkg does not guard a registry against a second Pkg.
func lockRegistries(ctx context.Context, request Request) (*flock.Flock, error) {
	return waitForLock(ctx, filepath.Join(request.CacheDir, "sandboxes", "registries.lock"), request.Output)
}

// registryPlan is what resolve.jl does about registries before it starts: "none" to do without, "keep", or "refresh".
func (b *builder) registryPlan(l *layout, spec resolveSpec) string {
	switch {
	case !b.needsRegistry(spec):
		return "none"
	case l.manifest == nil || b.Oldest || spec.forceLatest || len(registries(b.Julia)) == 0:
		return "refresh"
	}
	return "keep"
}

// registryRefresh is how resolve.jl would bring the registries up to date: "install", "update", or "skip".
func (b *builder) registryRefresh() string {
	switch {
	case isOffline(b.Julia) || paths.Exists(b.file("refreshed")):
		return "skip"
	case len(registries(b.Julia)) == 0:
		return "install"
	}
	return "update"
}

// needsRegistry is false if the spec has only standard libraries and developed packages.
func (b *builder) needsRegistry(spec resolveSpec) bool {
	return slices.ContainsFunc(b.dependencies(spec), func(entry manifestEntry) bool {
		return entry.Path == "" && !isStandardLibrary(b.Julia, entry.name)
	})
}
