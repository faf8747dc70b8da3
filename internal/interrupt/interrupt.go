// Package interrupt stops the wait for work that cannot be cancelled.
package interrupt

import "context"

// Do returns as soon as ctx ends, and leaves work running. It is for work that needs no cleaning up
// and may be stuck where it cannot look at ctx: in a huge folder, or at a full pipe.
func Do(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
