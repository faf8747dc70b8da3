package session

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/jlci/jlci/internal/discover"
	"github.com/jlci/jlci/internal/git"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/sandbox"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
)

// downstream is a package whose tests run against the checkout.
type downstream struct {
	// upstreamDir is the folder of the checkout's package.
	upstreamDir string
	// root holds the downstream package's folder.
	root string
	// note says what is tested, and skipReason why nothing can be.
	note, skipReason string
}

// findDownstream fills in the suite of a listing with the tests of the query's downstream package.
func (s *Session) findDownstream(ctx context.Context, query Query, listing *Listing) error {
	upstream, err := discover.PackageOf(listing.Path)
	if err != nil {
		return err
	}
	if len(listing.places) > 1 || listing.places[0].Suffix() != "" || paths.IsRegularFile(listing.Path) {
		return errors.New("it runs another package's tests, so give only your package's folder, and choose among them with --name")
	}
	listing.downstream = &downstream{upstreamDir: upstream.Dir}
	dir, release, err := s.fetchDownstream(ctx, query)
	if incompatible := new(sandbox.IncompatibleError); errors.As(err, &incompatible) {
		// A job stands for the tests, so that the results say why there are none.
		name := strings.TrimSuffix(query.Downstream, ".jl")
		listing.Suite = &suite.Suite{Jobs: []*suite.Job{{ID: name, Name: name, File: project.File(upstream.Dir), Line: 1, Package: upstream}}}
		listing.downstream.skipReason, _, _ = strings.Cut(incompatible.Reason, "\n")
		return nil
	} else if err != nil {
		return err
	}
	pkg, err := project.Load(dir)
	switch {
	case err != nil:
		return err
	case !pkg.IsPackage():
		return fmt.Errorf("%s has no name and uuid, so it is not a package", pkg.File)
	case dir == upstream.Dir || pkg.Name == upstream.Name:
		return fmt.Errorf("that is %s itself; name a package that depends on it", upstream.Name)
	}
	listing.downstream.note = fmt.Sprintf("the tests are those of %s, against this checkout of %s", strings.Join(strings.Fields(pkg.Name+" "+pkg.Version+" "+release), " "), upstream.Name)
	listing.downstream.root = filepath.Dir(dir)
	listing.places, listing.searched = []selection.Place{{Path: dir}}, []string{dir}
	if err := s.search(ctx, query, listing); err != nil {
		return err
	}
	// Pkg.test runs no package below the one that it is given.
	listing.Suite.Jobs = slices.DeleteFunc(listing.Suite.Jobs, func(job *suite.Job) bool { return job.Package.Dir != dir })
	if len(listing.Suite.Jobs)+len(listing.Suite.Errors) == 0 {
		return fmt.Errorf("%s has no tests", pkg.Name)
	}
	return nil
}

// fetchDownstream gives the real path of its folder and, for a repository, which commit that has.
func (s *Session) fetchDownstream(ctx context.Context, query Query) (dir, release string, err error) {
	source, env := query.Downstream, query.Julia.testEnv(s.config.Env)
	if !git.IsURL(source) && (strings.ContainsAny(source, `/\`) || project.File(source) != "") {
		if dir, err = paths.Real(source); err != nil {
			err = errors.New("there is no such folder; a repository needs its whole URL")
		}
		return dir, "", err
	}
	cacheDir, err := install.CacheDir(env)
	if err != nil {
		return "", "", err
	}
	if git.IsURL(source) {
		// The file's variables could make git run a command.
		dir, release, err = clone(ctx, source, cacheDir, s.config.Env)
	} else if julias, probeErr := query.Julia.probe(ctx, s.config.Env); probeErr != nil {
		return "", "", probeErr
	} else {
		dir, _, err = sandbox.Fetch(ctx, sandbox.Request{Julia: julias[0], CacheDir: cacheDir}, source)
	}
	if err != nil {
		return "", "", err
	}
	dir, err = paths.Real(dir)
	return dir, release, err
}

// clone keeps one folder for each address, so that what was resolved and compiled for it is used again.
func clone(ctx context.Context, address, cacheDir string, env []string) (dir, release string, err error) {
	digest := sha256.Sum256([]byte(address))
	repository, _, _ := strings.Cut(address, "#")
	parent := filepath.Join(cacheDir, "clones", fmt.Sprintf("%x", digest[:8]))
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(repository, ":", "/")), ".git")
	if dir = filepath.Join(parent, name); !filepath.IsLocal(name) || dir == parent {
		dir = filepath.Join(parent, "package")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", "", install.CacheError(err)
	}
	lock := flock.New(parent + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", "", err
	}
	defer lock.Close()
	commit, err := git.Fetch(ctx, address, dir, env)
	if err != nil {
		return "", "", errors.New(secret.MaskAccounts(err.Error()))
	}
	return dir, fmt.Sprintf("at %.7s", commit), nil
}
