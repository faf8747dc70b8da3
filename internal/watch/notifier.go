package watch

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// quietTime lets an editor finish a save. A checkout, which names many files, gets longer.
	quietTime, quietTimeOfMany = 15 * time.Millisecond, 200 * time.Millisecond
	manyFiles                  = 20
	// longestWait keeps a file that is written all the time from holding back the others.
	longestWait = time.Second
	// Polling rests this many times as long as it works, and at least minPollInterval.
	pollRest, minPollInterval = 150, 500 * time.Millisecond
)

// notifier sends a tree's changes as they happen. It polls where the system cannot tell of them.
type notifier struct {
	changes chan []change
	// cannotFollow gets the reason, once, when polling takes over.
	cannotFollow chan error

	lock sync.Mutex
	tree *tree
	// system is nil once it polls.
	system *fsnotify.Watcher
	// wake ends a wait that began while the system still told of changes.
	wake chan struct{}
}

// newNotifier takes what fsnotify.NewWatcher gave.
func newNotifier(t *tree, system *fsnotify.Watcher, err error) *notifier {
	n := &notifier{changes: make(chan []change), cannotFollow: make(chan error, 1), tree: t, system: system, wake: make(chan struct{}, 1)}
	t.files, t.folders, t.follow, t.unfollow = map[string]*file{}, map[string]bool{}, n.follow, n.unfollow
	if err != nil {
		n.system = nil
		n.cannotFollow <- err
	}
	return n
}

// add is safe to call from any goroutine.
func (n *notifier) add(paths ...string) {
	n.lock.Lock()
	defer n.lock.Unlock()
	for _, path := range paths {
		n.tree.add(path)
	}
}

// ignore is safe to call from any goroutine.
func (n *notifier) ignore(paths []string) {
	n.lock.Lock()
	defer n.lock.Unlock()
	n.tree.ignored = slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.tree.ignored, paths))))
}

// follow is called under the lock.
func (n *notifier) follow(folder string) {
	if n.system == nil {
		return
	}
	// A folder that is gone, or cannot be read, has no files to miss.
	if err := n.system.Add(folder); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		n.startPolling(err)
	}
}

func (n *notifier) unfollow(folder string) {
	if n.system != nil {
		_ = n.system.Remove(folder) // The system drops the watch of a deleted folder itself.
	}
}

// startPolling gives the watches back, since other programs need some too.
func (n *notifier) startPolling(reason error) {
	_ = n.system.Close()
	n.system = nil
	n.cannotFollow <- reason
	n.wake <- struct{}{}
}

// run returns when ctx is done.
func (n *notifier) run(ctx context.Context) {
	defer func() {
		n.lock.Lock()
		defer n.lock.Unlock()
		if n.system != nil {
			_ = n.system.Close()
			n.system = nil
		}
	}()
	for interval := minPollInterval; ctx.Err() == nil; {
		named, looksAtAll := n.wait(ctx, interval)
		began := time.Now()
		n.lock.Lock()
		if looksAtAll {
			named = slices.Clone(n.tree.roots)
		}
		changes := n.tree.look(named, !looksAtAll)
		n.lock.Unlock()
		// Reading what changed says nothing of what the next look will cost.
		if looksAtAll && len(changes) == 0 {
			interval = max(minPollInterval, pollRest*time.Since(began))
		}
		if len(changes) > 0 {
			select {
			case n.changes <- changes:
			case <-ctx.Done():
			}
		}
	}
}

// wait gives the paths that the system has named, or says that everything must be looked at.
func (n *notifier) wait(ctx context.Context, pollInterval time.Duration) (named []string, looksAtAll bool) {
	var events <-chan fsnotify.Event
	var problems <-chan error
	var poll, quiet, longest <-chan time.Time
	n.lock.Lock()
	if n.system != nil {
		events, problems = n.system.Events, n.system.Errors
	}
	if n.system == nil || n.tree.hasMissingRoot() {
		poll = time.After(pollInterval)
	}
	n.lock.Unlock()
	seen := map[string]bool{}
	for {
		select {
		case e, isOpen := <-events:
			if !isOpen {
				return nil, true
			}
			if seen[e.Name], quiet = true, time.After(quietTime); len(seen) > manyFiles {
				quiet = time.After(quietTimeOfMany)
			}
			if longest == nil {
				longest = time.After(longestWait)
			}
			continue
		// The system's queue has overflowed.
		case <-problems:
			looksAtAll = true
		case <-poll:
			looksAtAll = true
		case <-n.wake:
			looksAtAll = true
		case <-quiet:
		case <-longest:
		case <-ctx.Done():
		}
		return slices.Sorted(maps.Keys(seen)), looksAtAll
	}
}
