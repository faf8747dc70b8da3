package session

import (
	"context"
	"slices"

	"github.com/jlci/jlci/internal/discover"
	"github.com/jlci/jlci/internal/history"
	"github.com/jlci/jlci/internal/interrupt"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/suite"
)

// Listing is the answer to a Query.
type Listing struct {
	// Path is the real path that was searched.
	Path     string
	Suite    *suite.Suite
	Selected *selection.Selection

	// root is the repository's.
	root string
}

// List finds and selects jobs without running them. It starts Julia only if the selection needs it.
func (s *Session) List(ctx context.Context, query Query) (*Listing, error) {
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
	listing.Selected, err = query.Selection.Select(ctx, selection.Source{
		Suite:    listing.Suite,
		History:  func() history.History { return history.Load(cacheDir, listing.root) },
		Julias:   func() ([]*install.Julia, error) { return query.Julia.probe(ctx, s.config.Env) },
		PerJulia: len(query.Julia.Commands)+len(query.Julia.Channels) > 0,
	})
	return listing, err
}

// find searches the query's path, but not the depots of the session or of the tests. It selects nothing yet.
func (s *Session) find(ctx context.Context, query Query) (*Listing, error) {
	path, err := paths.Real(query.Path)
	if err != nil {
		return nil, err
	}
	listing := &Listing{Path: path, root: paths.RepositoryRoot(path, s.config.Workspace)}
	depots := slices.Concat(install.DepotDirs(s.config.Env), install.DepotDirs(query.Julia.testEnv(s.config.Env)))
	err = interrupt.Do(ctx, func() (err error) {
		listing.Suite, err = discover.Find(ctx, path, discover.Options{Depots: depots, Runtests: discover.Runtests(query.Runtests)})
		return err
	})
	if err != nil {
		return nil, err
	}
	s.log.Printf("found %d jobs under %s", len(listing.Suite.Jobs), path)
	return listing, nil
}
