package command

import (
	"context"
	"errors"
	"fmt"

	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/session"
)

// Precompile brings the compile cache up to date for the run that the same options describe.
type Precompile Run

// Run passes whatever the tests' verdict, if it has to run them.
func (c *Precompile) Run(ctx context.Context, h *Host) error {
	_, err := c.Build(ctx, h)
	return err
}

// Build is Run, and reports whether it added to the cache.
func (c *Precompile) Build(ctx context.Context, h *Host) (hasGrown bool, err error) {
	if c.Interactive {
		return false, errors.New("--interactive does without the compile cache, so it is for jlci run only")
	}
	err = (*Run)(c).inSession(ctx, h, func(s *session.Session, reporter *output.Reporter, request session.Request) error {
		contents, err := s.Precompile(ctx, request, reporter, h.Stderr)
		if err != nil {
			return err
		}
		if contents.Note != "" {
			fmt.Fprintln(h.Stderr, "jlci:", contents.Note)
		}
		state := "up to date"
		if contents.IsPartial {
			state = "incomplete"
		}
		fmt.Fprintf(h.Stderr, "The compile cache is %s: %s in %.1f MB\n", state, result.Plural(contents.Signatures, "compiled method"), float64(contents.Bytes)/1e6)
		hasGrown = contents.HasGrown
		return nil
	})
	return hasGrown, err
}
