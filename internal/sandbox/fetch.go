package sandbox

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
)

// fetched is the answer of fetch.jl.
type fetched struct {
	// Packages counts the registered packages of that name, and Releases those of its releases that are not yanked.
	Packages, Releases int
	// Version is "" if no release supports this Julia. Folder is the one that has the copy in it.
	Version, Folder string
}

// Fetch returns a writable copy of the newest release of a registered package that supports request.Julia.
// A release always gets the same folder. Of the request, only Julia, CacheDir and Output are used.
func Fetch(ctx context.Context, request Request, name string) (dir, version string, err error) {
	name = strings.TrimSuffix(name, ".jl")
	cache, err := filepath.Abs(request.CacheDir)
	if err != nil {
		return "", "", err
	}
	request = Request{Julia: request.Julia, CacheDir: cache, Output: request.Output}
	if request.Output == nil {
		request.Output = io.Discard
	}
	parent := filepath.Join(cache, "releases")
	found, err := fetchInto(ctx, request, parent, name)
	switch {
	case err != nil:
		return "", "", err
	case found.Packages == 0:
		return "", "", fmt.Errorf("no registry has a package named %q; a folder needs a slash, as in ./%s", name, name)
	case found.Packages > 1:
		return "", "", fmt.Errorf("the registries have %d different packages named %s; give the folder or URL of one", found.Packages, name)
	case found.Releases == 0:
		return "", "", fmt.Errorf("%s has no release that is not yanked", name)
	case found.Version == "":
		return "", "", incompatible("No release of %s supports Julia %s", name, request.Julia.Version)
	}
	return filepath.Join(parent, found.Folder, name), found.Version, nil
}

// fetchInto holds the registries' lock throughout, which also reserves its work folder and the copies.
func fetchInto(ctx context.Context, request Request, parent, name string) (found fetched, err error) {
	work := filepath.Join(request.CacheDir, "sandboxes", "fetch")
	if err := os.MkdirAll(filepath.Dir(work), 0o777); err != nil {
		return found, install.CacheError(err)
	}
	lock, err := lockRegistries(ctx, request)
	if err != nil {
		return found, err
	}
	defer lock.Close()
	b, err := newBuilder(request, work)
	if err != nil {
		return found, err
	}
	defer b.close()
	if err := writeFolder(b.scratchProject(), map[string]string{"Project.toml": ""}); err != nil {
		return found, err
	}
	if err = b.askPkg(ctx, &found, "refresh", "fetch", parent, name); err == nil && found.Folder != "" {
		entry := cacheEntry(filepath.Join(parent, found.Folder))
		entry.markUsed()
		entry.pruneOthers()
	}
	return found, err
}
