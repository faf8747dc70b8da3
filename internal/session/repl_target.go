package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/discover"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// packageListing is what one place has of the package that it is in.
type packageListing struct {
	*Listing
	place selection.Place
	pkg   *suite.Package
	// jobs leave out those of nested packages.
	jobs []*suite.Job
}

func (s *Session) findInPackage(ctx context.Context, place string, julia JuliaOptions) (*packageListing, error) {
	listing, err := s.find(ctx, Query{Paths: []string{place}, Runtests: string(discover.Auto), Julia: julia})
	if err != nil {
		return nil, err
	}
	found := &packageListing{Listing: listing, place: listing.places[0]}
	if found.pkg, err = discover.PackageOf(found.place.Path); err != nil {
		return nil, err
	}
	found.jobs = slices.DeleteFunc(slices.Clone(listing.Suite.Jobs), func(job *suite.Job) bool {
		// A run reaches a test file through its script, but a REPL includes the file itself.
		return job.Package.Dir != found.pkg.Dir || job.Script != nil && !paths.Within(found.place.Path, job.File)
	})
	return found, nil
}

// target is what rerun() runs: an item, or a file of a plain suite. It is neither where the place leaves that open.
func (l *packageListing) target() (item *suite.Job, file string, err error) {
	path := l.place.Path
	_, hasDefinitions := l.Suite.Sources[path]
	// Including the package's own source would define it a second time, and pass without a test.
	isSource := paths.Within(filepath.Join(l.pkg.Dir, "src"), path)
	if info, err := os.Stat(path); err == nil && !info.IsDir() && len(l.jobs) == 0 && l.place.Name == "" && !hasDefinitions && !isSource {
		if len(l.Suite.Errors) > 0 {
			return nil, "", l.withDefinitionErrors(fmt.Errorf("%s has no test that can run", l.place.Given))
		}
		return nil, path, nil
	}
	if l.place.Suffix() == "" && len(l.jobs) != 1 {
		return nil, "", nil
	}
	job, err := l.onlyJob()
	if err == nil && job.Script != nil {
		return nil, job.File, nil
	}
	return job, "", err
}

// onlyJob is the one job at the place, which has all its setups.
func (l *packageListing) onlyJob() (*suite.Job, error) {
	jobs, err := l.place.Jobs(l.jobs)
	if err != nil {
		return nil, l.withDefinitionErrors(err)
	}
	if len(jobs) > 1 {
		var places strings.Builder
		for _, job := range jobs {
			fmt.Fprintf(&places, "\n  %s:%d", job.File, job.Line)
		}
		return nil, fmt.Errorf("%d items are named %q; give jlci repl one of%s", len(jobs), jobs[0].Name, &places)
	}
	for _, name := range jobs[0].Setups {
		if jobs[0].Package.Setups[name] == nil {
			return nil, l.withDefinitionErrors(fmt.Errorf("%q needs the setup %s, which is not defined", jobs[0].Name, name))
		}
	}
	return jobs[0], nil
}

// withDefinitionErrors adds what may be the reason for err, such as an edit that is half done.
func (l *packageListing) withDefinitionErrors(err error) error {
	for _, definition := range l.Suite.Errors {
		err = fmt.Errorf("%w\ndefinition error: %s:%d: %s", err, result.URIPath(definition.URI), definition.Line, definition.Message)
	}
	return err
}

// Reread finds the item of this name under path as it is now, or takes the whole file if name is "". It returns that as a
// REPL's Julia runs it.
func (s *Session) Reread(ctx context.Context, path, name string, seed int64) ([]byte, error) {
	found, err := s.findInPackage(ctx, path, JuliaOptions{})
	if err != nil {
		return nil, err
	}
	isScript := func(job *suite.Job) bool { return job.Script != nil }
	if name == "" {
		job := &suite.Job{File: path, Script: &suite.Script{}}
		if script := slices.IndexFunc(found.jobs, isScript); script >= 0 {
			job = found.jobs[script]
		}
		return worker.EncodeJob(job, seed), nil
	}
	found.place.Name, found.jobs = name, slices.DeleteFunc(found.jobs, isScript)
	if found.place.Path == found.pkg.Dir && !slices.ContainsFunc(found.jobs, func(job *suite.Job) bool { return job.Name == name || result.NameInID(job.ID) == name }) {
		return nil, found.withDefinitionErrors(fmt.Errorf("%s has no item named %q; jlci list shows those that it has", found.pkg.Name, name))
	}
	job, err := found.onlyJob()
	if err != nil {
		return nil, err
	}
	return worker.EncodeJob(job, seed), nil
}
