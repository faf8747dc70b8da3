package session

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/discover"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/interrupt"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
)

// Listing is the answer to a Query.
type Listing struct {
	// Path is the real path that was searched, or the folder that holds them all.
	Path     string
	Suite    *suite.Suite
	Selected *selection.Selection
	// Sets has those that are selected of each script. Only List fills it in.
	Sets map[*suite.Job][]selection.ListedSet

	// root is the repository's.
	root string
	// places come from the query's paths, and afterPlaces from --after.
	places, afterPlaces []selection.Place
	// searched has the files and folders that Suite was found in.
	searched []string
	// downstream is nil unless Suite is another package's.
	downstream *downstream
}

// List finds and selects jobs without running them. It starts Julia only if the selection needs it.
func (s *Session) List(ctx context.Context, query Query) (*Listing, error) {
	variant, err := query.onlyVariant("this command")
	if err != nil {
		return nil, err
	}
	settle(&query, variant, &query)
	if err := option.Check(&query); err != nil {
		return nil, err
	}
	listing, err := s.find(ctx, query)
	if err != nil {
		return nil, err
	}
	cacheDir, err := install.CacheDir(query.Julia.testEnv(s.config.Env))
	if err != nil && query.Selection.Failed {
		return nil, err
	}
	source := listing.source()
	source.History = func() history.History {
		if cacheDir == "" {
			return nil
		}
		return history.Load(cacheDir, historyKey(listing.root, variant))
	}
	source.Julias = func() ([]*install.Julia, error) { return query.Julia.probe(ctx, s.config.Env) }
	source.PerJulia, source.IsListing = len(query.Julia.Commands)+len(query.Julia.Channels) > 0, true
	if listing.Selected, err = query.Selection.Select(ctx, source); err != nil {
		return nil, err
	}
	defer listing.Selected.Close()
	listing.Sets = map[*suite.Job][]selection.ListedSet{}
	for _, job := range listing.Selected.Jobs {
		if job.Script != nil {
			listing.Sets[job] = listing.Selected.Sets(job)
		}
	}
	return listing, nil
}

// find searches the query's paths and those of after, but not the depots of the session or of the tests. It selects nothing yet.
func (s *Session) find(ctx context.Context, query Query, after ...string) (listing *Listing, err error) {
	listing = &Listing{}
	if len(query.Paths) == 0 {
		query.Paths = []string{"."}
	}
	if listing.places, err = selection.ParsePlaces(query.Paths); err != nil {
		return nil, err
	}
	if listing.afterPlaces, err = selection.ParsePlaces(after); err != nil {
		return nil, fmt.Errorf("--after %w", err)
	}
	for _, place := range slices.Concat(listing.places, listing.afterPlaces) {
		listing.searched = append(listing.searched, place.Path)
	}
	if listing.Path, err = paths.Common(listing.searched); err != nil {
		return nil, err
	}
	listing.root = paths.RepositoryRoot(listing.Path, s.config.Workspace)
	if query.Downstream != "" {
		query.Downstream = strings.ReplaceAll(query.Downstream, result.RepositoryMark, rootForMark(listing.root))
		if err := s.findDownstream(ctx, query, listing); err != nil {
			return nil, fmt.Errorf("downstream %s: %w", secret.MaskAccounts(query.Downstream), err)
		}
		return listing, nil
	}
	if err := s.search(ctx, query, listing); err != nil {
		return nil, err
	}
	listing.warnOfOtherSettings(query.Settings.File)
	return listing, nil
}

// search fills in the suite of a listing.
func (s *Session) search(ctx context.Context, query Query, listing *Listing) error {
	searched := slices.Compact(slices.Sorted(slices.Values(listing.searched)))
	depots := slices.Concat(install.DepotDirs(s.config.Env), install.DepotDirs(query.Julia.testEnv(s.config.Env)))
	err := interrupt.Do(ctx, func() (err error) {
		listing.Suite, err = discover.Find(ctx, searched, discover.Options{Depots: depots, Runtests: discover.Runtests(query.Runtests)})
		return err
	})
	if err != nil {
		return err
	}
	s.log.Printf("found %d jobs under %s", len(listing.Suite.Jobs), listing.Path)
	return nil
}

// source is for a selection. It names the places, unless they mean all that was found under Path.
func (l *Listing) source() selection.Source {
	source := selection.Source{Suite: l.Suite}
	isOutside := func(path string) bool { return !paths.Within(l.places[0].Path, path) }
	isScriptOutside := func(job *suite.Job) bool { return job.Script != nil && isOutside(job.File) }
	if len(l.places) == 1 && l.places[0].Suffix() == "" && !slices.ContainsFunc(l.searched, isOutside) && !slices.ContainsFunc(l.Suite.Jobs, isScriptOutside) {
		return source
	}
	source.Places = l.places
	for _, place := range l.places {
		path, _ := filepath.Rel(l.root, place.Path) // Both are under Path.
		source.PlaceNames = append(source.PlaceNames, filepath.ToSlash(path)+place.Suffix())
	}
	return source
}

// packageDirs are those of the packages that have jobs.
func (l *Listing) packageDirs() (dirs []string) {
	for _, job := range l.Suite.Jobs {
		dirs = append(dirs, job.Package.Dir)
	}
	return slices.Compact(dirs)
}
