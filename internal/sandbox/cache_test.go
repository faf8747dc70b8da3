package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/testjulia"
)

func keys(stamps map[string]string) []string {
	return slices.Sorted(maps.Keys(stamps))
}

// withoutJulia prepares with a Julia that cannot be started, so it succeeds only from the cache.
func (w *world) withoutJulia(request Request) error {
	absent := *request.Julia
	absent.Path = filepath.Join(w.root, "no-julia.exe") // without the extension, Windows gives another error
	request.Julia = &absent
	sandbox, err := Prepare(w.Context(), request)
	if err != nil {
		return err
	}
	return sandbox.Close()
}

func (w *world) expectCached(dir string) {
	w.Helper()
	if err := w.withoutJulia(w.request(dir)); err != nil || w.output.Len() > 0 {
		w.Errorf("not served from the cache: %v\n%s", err, &w.output)
	}
}

func (w *world) expectStale(dir string) {
	w.Helper()
	if err := w.withoutJulia(w.request(dir)); !errors.Is(err, os.ErrNotExist) {
		w.Errorf("got %v, want an attempt to start Julia", err)
	}
}

// cloneAgain gives the project file a new time, as a new clone at the same path has.
func (w *world) cloneAgain(dir string) {
	later := time.Now().Add(time.Hour)
	w.must(os.Chtimes(filepath.Join(dir, "Project.toml"), later, later))
}

func TestEntriesThatNoRunHasUsedForLongAreRemoved(t *testing.T) {
	w := paperWorld(t, "1.12.0")
	entryOf := func(name string, age time.Duration) string {
		entry, err := openEntry(w.request(w.writePackage(name, "", "")))
		w.must(err)
		w.must(os.Chtimes(string(entry), time.Time{}, time.Now().Add(-age)))
		return string(entry)
	}
	old, recent, resumed := entryOf("Old", unusedAfter+time.Hour), entryOf("Recent", unusedAfter-time.Hour), entryOf("P", 0)
	testjulia.WriteFiles(w, resumed, files{"kept": ""})
	w.must(os.Chtimes(resumed, time.Time{}, time.Now().Add(-2*unusedAfter)))
	w.expectStale(filepath.Join(w.root, "P"))
	w.expect("old, recent and resumed", fmt.Sprint(exists(old), exists(recent), exists(filepath.Join(resumed, "kept"))), "false true true")
}

// The depot has no registry here, and none is needed.
func TestConcurrentRunsPrecompileOnceAndShareNoFolder(t *testing.T) {
	onJulias(t, []string{"1.6"}, func(w *world) {
		w.withPrecompilation()
		log := filepath.Join(w.TempDir(), "log")
		dir := w.writePackage("P", testTarget("Test"), fmt.Sprintf(`open(io -> print(io, "x"), %q, "a")`, log))
		check := w.expectUntouched()
		sandboxes := make([]*Sandbox, 4)
		var group sync.WaitGroup
		for i := range sandboxes {
			request := w.request(dir)
			request.Output = nil
			group.Add(1)
			go func() {
				defer group.Done()
				var err error
				if sandboxes[i], err = Prepare(w.Context(), request); err != nil {
					w.Error(err)
				}
			}()
		}
		group.Wait()
		if w.Failed() {
			return
		}
		folders := map[string]string{}
		for _, sandbox := range sandboxes {
			folders[sandbox.Dir] = w.eval(sandbox, "using P, Test")
			testjulia.WriteFiles(w, sandbox.Dir, files{"LocalPreferences.toml": "[P]\nleft = true\n"})
			sandbox.Close()
		}
		w.expect("distinct folders", fmt.Sprint(len(folders)), "4")
		evaluations, _ := os.ReadFile(log)
		w.expect("evaluations of the module", string(evaluations), "x")
		w.expect("registries", fmt.Sprint(registries(w.julia)), "[]")
		check()

		next := w.prepare(w.request(dir))
		_, reused := folders[next.Dir]
		if !reused || exists(filepath.Join(next.Dir, "LocalPreferences.toml")) {
			w.Errorf("%s should be one of %v, as new", next.Dir, keys(folders))
		}
	})
}

func TestWhatTheCacheDependsOn(t *testing.T) {
	onJulias(t, []string{"1.6"}, func(w *world) {
		const artifact = "0123456789012345678901234567890123456789"
		w.withPrecompilation()
		w.publish(releases[0])
		w.writePackage("Near", "", "")
		// A package that does not precompile is for the worker to report.
		dir := w.writePackage("P", section("deps", "Dep", "Near"), "error()")
		w.write(files{
			"P/Manifest.toml":  fmt.Sprintf("[[Near]]\nuuid = %q\npath = '..\\Near'\n", uuidOf("Near")),
			"P/Artifacts.toml": fmt.Sprintf("[data]\ngit-tree-sha1 = %q\n", artifact),
		})
		testjulia.WriteFiles(w, w.depot, files{"artifacts/" + artifact + "/data": ""})
		w.prepare(w.request(dir))

		for _, path := range []string{"packages/Dep", "artifacts/" + artifact, "compiled/v1.6/Dep", "registries/Local/Dep/Compat.toml"} {
			path, aside := filepath.Join(w.depot, path), filepath.Join(w.TempDir(), "aside")
			w.must(os.Rename(path, aside))
			w.expectStale(dir)
			w.must(os.Rename(aside, path))
			w.expectCached(dir)
		}
		for _, name := range []string{
			"P/Manifest.toml", "P/JuliaManifest.toml", "P/LocalPreferences.toml", "P/test/Project.toml", "P/deps/build.jl",
			"P/Artifacts.toml", "Near/Project.toml",
		} {
			path := filepath.Join(w.root, name)
			old, absent := os.ReadFile(path)
			w.write(files{name: string(old) + "\n"})
			w.expectStale(dir)
			if w.write(files{name: string(old)}); absent != nil {
				w.must(os.Remove(path))
			}
			w.expectCached(dir)
		}
		w.write(files{"P/src/P.jl": module("P", ""), "P/test/items.jl": "", "P/Manifest-v1.6.toml": ""})
		w.expectCached(dir)

		for what, change := range map[string]func(*Request){
			"flags": func(r *Request) { r.JuliaFlags = nil },
			"force": func(r *Request) { r.ForceLatestCompatible = true },
			"build": func(r *Request) { r.Julia.Build += "+1" },
			"cache folder": func(r *Request) {
				r.CacheDir = filepath.Join(w.TempDir(), "moved")
				w.must(os.CopyFS(r.CacheDir, os.DirFS(w.cache)))
			},
			"CPU": func(r *Request) { r.Julia.Env = append(slices.Clone(r.Julia.Env), "JULIA_CPU_TARGET=generic") },
		} {
			request, julia := w.request(dir), *w.julia
			request.Julia = &julia
			if change(&request); w.withoutJulia(request) == nil {
				w.Errorf("a change of %s was served from the cache", what)
			}
		}
	})
}

// The depot's registry is a clone here, which falls behind as one does in a depot that CI has cached.
func TestARegistryThatIsBehindIsUpdated(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(w *world) {
		clone := w.registry
		w.registry = filepath.Join(w.TempDir(), "origin")
		release := func(version string) {
			w.publish(release{"Dep", version, nil})
			w.commit(w.registry)
		}
		release("1.0.0")
		w.git(w.registry, "clone", ".", clone)
		dir := w.writePackage("P", section("deps", "Dep"), "")
		w.prepare(w.request(dir))

		release("2.0.0")
		w.expectCached(dir)
		w.cloneAgain(dir)
		// Pkg does not update a registry twice within a short time.
		w.must(os.RemoveAll(filepath.Join(w.depot, "scratchspaces")))
		w.expect("in a new checkout", w.eval(w.prepare(w.request(dir)), "import Dep; print(Dep.V)"), "2.0.0")

		release("3.0.0")
		w.must(os.RemoveAll(filepath.Join(w.depot, "scratchspaces")))
		w.write(files{"P/Manifest.toml": ""})
		w.writePackage("P", section("deps", "Dep")+"[compat]\nDep = \"3\"\n", "")
		w.expect("for a bound that needs it", w.eval(w.prepare(w.request(dir)), "import Dep; print(Dep.V)"), "3.0.0")
	})
}

// cancelOnOutput cancels once it has seen a word.
type cancelOnOutput struct {
	word   string
	cancel func()
}

func (c cancelOnOutput) Write(p []byte) (int, error) {
	if strings.Contains(string(p), c.word) {
		c.cancel()
	}
	return len(p), nil
}

func TestCancellingEndsTheWorkAndTheWaitAndCachesNothing(t *testing.T) {
	onJulias(t, []string{"1.6"}, func(w *world) {
		dir := w.writePackage("P", "", "")
		w.write(files{"P/deps/build.jl": `println("building"); sleep(3600)`})
		prepareUntil := func(word string, then func()) {
			ctx, cancel := context.WithCancel(w.Context())
			defer cancel()
			request := w.request(dir)
			request.Output = cancelOnOutput{word, func() { then(); cancel() }}
			if _, err := Prepare(ctx, request); !errors.Is(err, context.Canceled) {
				w.Errorf("cancelled at %q: got %v", word, err)
			}
		}
		prepareUntil("building", func() { prepareUntil("Waiting", func() {}) })
		w.expectStale(dir)
	})
}
