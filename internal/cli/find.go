package cli

import (
	"context"
	"slices"

	"github.com/jlci/jlci/internal/discover"
	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/suite"
)

// findItems searches path, a realPath, but not the depots of jlci's environment or of the tests'.
func (f *juliaFlags) findItems(ctx context.Context, h *host, path string) (*suite.Suite, error) {
	env, err := f.environment(h)
	if err != nil {
		return nil, err
	}
	var found *suite.Suite
	err = interruptible(ctx, func() (err error) {
		found, err = discover.Find(ctx, path, slices.Concat(install.DepotDirs(h.env), install.DepotDirs(env)))
		return err
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

// interruptible returns as soon as ctx ends, leaving work behind. It is for work that needs no
// cleaning up and may be stuck where it cannot look at ctx: in a huge folder, or at a full pipe.
func interruptible(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
