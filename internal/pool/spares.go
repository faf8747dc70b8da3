package pool

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/jlci/jlci/internal/compilecache"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/worker"
)

const (
	maxSpares = 4
	// leftoverAge is when the folder of a spare is taken for that of a jlci that was killed.
	leftoverAge = 7 * 24 * time.Hour
)

// Spares are Julias that were started before a run needed them. They have loaded nothing of the user's, so a run in one is fresh.
// The zero value has none, and nil never has any. It is safe for concurrent use.
type Spares struct {
	lock sync.Mutex
	// all has the most recently wanted last.
	all []*spare
}

// spare is a kind of worker that a run has asked for, and the process for the next such run.
type spare struct {
	key    string
	config worker.Config
	traces bool
	// started is nil until Refill.
	started *startedSpare
}

type startedSpare struct {
	warming
	// process is nil if it did not start. traceDir is for the compile cache.
	process  *worker.Process
	traceDir string
}

// take gives nil if none is ready or nearly so, and notes that one like it is wanted. traces says that the run has a compile cache.
func (s *Spares) take(ctx context.Context, config worker.Config, traces bool) *startedSpare {
	if s == nil {
		return nil
	}
	config.Log = io.Discard
	key := fmt.Sprintf("%q", []any{config.Julia.Path, config.Julia.Build, config.Julia.Env, config.Flags, config.Dir, config.CacheDir, fmt.Sprint(config.ForScript, traces)})
	s.lock.Lock()
	var found, excess *startedSpare
	if at := slices.IndexFunc(s.all, func(other *spare) bool { return other.key == key }); at >= 0 {
		found = s.all[at].started
		s.all = slices.Delete(s.all, at, at+1)
	} else if len(s.all) == maxSpares {
		excess, s.all = s.all[0].started, s.all[1:]
	}
	s.all = append(s.all, &spare{key: key, config: config, traces: traces})
	s.lock.Unlock()
	excess.stop()
	if found == nil {
		return nil
	}
	select {
	case <-found.done:
		if found.process != nil && found.process.IsAlive() && (!traces || paths.Exists(found.traceDir)) {
			return found
		}
	case <-ctx.Done():
	}
	found.stop()
	return nil
}

// Refill starts those that are wanted, in the background.
func (s *Spares) Refill() {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, wanted := range s.all {
		if wanted.started != nil {
			continue
		}
		ctx, cancel := context.WithCancel(context.Background())
		started, config := &startedSpare{warming: warming{cancel: cancel, done: make(chan struct{})}}, wanted.config
		wanted.started = started
		go func() {
			defer close(started.done)
			defer cancel()
			if wanted.traces {
				if started.traceDir = newTraceDir(config.CacheDir); started.traceDir == "" {
					return
				}
				config.OwnFlags = compilecache.TraceFlags(config.Julia, started.traceDir)
			}
			// The run that finds none starts its own, and reports the error.
			started.process, _ = worker.Start(ctx, config)
		}()
	}
}

// newTraceDir gives "" if it cannot make one.
func newTraceDir(cacheDir string) string {
	parent := filepath.Join(cacheDir, "spares")
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > leftoverAge {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	_ = os.MkdirAll(parent, 0o777)
	dir, _ := os.MkdirTemp(parent, "")
	return dir
}

// Close stops them.
func (s *Spares) Close() {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, wanted := range s.all {
		wanted.started.stop()
	}
	s.all = nil
}

func (s *startedSpare) stop() {
	if s == nil {
		return
	}
	s.cancel()
	if <-s.done; s.process != nil {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		s.process.Stop(now)
	}
	if s.traceDir != "" {
		_ = os.RemoveAll(s.traceDir)
	}
}
