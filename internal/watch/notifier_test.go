package watch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/testjulia"
)

// site is a package's folder that is being watched.
type site struct {
	*testing.T
	dir string
	*notifier
}

func newSite(t *testing.T, polls bool) *site {
	top, err := paths.Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &site{T: t, dir: filepath.Join(top, "P")}
	s.write("Project.toml", "src/P.jl", "test/in/a.jl")
	var system *fsnotify.Watcher
	if err = syscall.EMFILE; !polls {
		system, err = fsnotify.NewWatcher()
	}
	s.notifier = newNotifier(&tree{ignored: []string{filepath.Join(s.dir, "logs")}}, system, err)
	s.add(s.dir)
	go s.run(t.Context())
	return s
}

func (s *site) write(names ...string) {
	for _, name := range names {
		testjulia.WriteFiles(s, s.dir, map[string]string{name: fmt.Sprint("# ", time.Now().UnixNano())})
	}
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// sees waits until the changes add up to want, where + marks a new file and - one that is gone.
func (s *site) sees(want ...string) {
	s.Helper()
	all := map[string]change{}
	slices.Sort(want)
	for timeout := time.After(time.Minute); ; {
		var got []string
		for path, c := range all {
			name, _ := filepath.Rel(s.dir, path)
			if mark := map[[2]bool]string{{true, false}: "+", {false, true}: "-"}[[2]bool{c.before == nil, c.after == nil}]; !c.isSame() {
				got = append(got, mark+filepath.ToSlash(name))
			}
		}
		if slices.Sort(got); slices.Equal(got, want) {
			return
		}
		select {
		case changes := <-s.changes:
			for _, c := range changes {
				all[c.path] = all[c.path].then(c)
			}
		case <-timeout:
			s.Fatalf("got %.20q, want %.20q", got, want)
		}
	}
}

func TestNoChangeIsMissed(t *testing.T) {
	for name, polls := range map[string]bool{"told": false, "polling": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, polls)
			at := func(name string) string { return filepath.Join(s.dir, name) }

			// As Vim saves.
			s.must(os.Rename(at("src/P.jl"), at("src/P.jl~")))
			s.write("src/.P.jl.swp", ".git/index", "logs/1.log", "src/P.jl.12.cov", "src/P.jl")
			s.sees("src/P.jl")

			var many []string
			for i := range 1000 {
				name := fmt.Sprintf("new/%d/deep/%d.jl", i%10, i)
				s.must(errors.Join(os.MkdirAll(filepath.Dir(at(name)), 0o777), os.WriteFile(at(name), nil, 0o666)))
				many = append(many, "+"+name)
			}
			s.sees(many...)

			s.must(os.Rename(at("test"), at("tests")))
			s.sees("-test/in/a.jl", "+tests/in/a.jl")
			s.write("tests/in/a.jl")
			s.sees("tests/in/a.jl")

			s.must(os.RemoveAll(s.dir))
			s.sees(append(strings.Fields(strings.ReplaceAll(strings.Join(many, " "), "+", "-")), "-Project.toml", "-src/P.jl", "-tests/in/a.jl")...)
			s.write("src/P.jl")
			s.sees("+src/P.jl")
			s.write("src/P.jl")
			s.sees("src/P.jl")
			if polls != (len(s.cannotFollow) == 1) {
				t.Error("the user would not be told of polling, or told wrongly")
			}
		})
	}
}

func TestPollingTakesOverAtTheLimitOnWatches(t *testing.T) {
	t.Parallel()
	s := newSite(t, false)
	s.lock.Lock()
	s.startPolling(syscall.ENOSPC)
	s.lock.Unlock()
	s.write("test/in/a.jl")
	s.sees("test/in/a.jl")
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	t.Parallel()
	s := newSite(t, false)
	path := filepath.Join(s.dir, "src", "P.jl")
	info, err := os.Stat(path)
	s.must(err)
	// Under the lock, both steps are seen as one.
	s.lock.Lock()
	s.must(errors.Join(os.WriteFile(path, make([]byte, info.Size()), 0o666), os.Chtimes(path, info.ModTime(), info.ModTime())))
	s.lock.Unlock()
	s.sees("src/P.jl")
}

func TestALinkedSourceIsFollowed(t *testing.T) {
	t.Parallel()
	s := newSite(t, false)
	s.write("../elsewhere/s.jl")
	if err := os.Symlink(filepath.Join(s.dir, "..", "elsewhere"), filepath.Join(s.dir, "src", "linked")); err != nil {
		t.Skip("this system has no links:", err)
	}
	s.sees("+src/linked")
	s.write("../elsewhere/s.jl")
	s.sees("../elsewhere/s.jl")
}
