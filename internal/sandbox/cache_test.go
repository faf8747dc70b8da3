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

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/testjulia"
)

func keys(stamps map[string]string) []string {
	return slices.Sorted(maps.Keys(stamps))
}

// prepareFromCache prepares with a Julia that cannot be started, so it succeeds only from the cache.
func (f *fixture) prepareFromCache(request Request) error {
	absent := *request.Julia
	absent.Path = filepath.Join(f.root, "no-julia.exe") // without the extension, Windows gives another error
	request.Julia = &absent
	sandbox, err := Prepare(f.Context(), request)
	if err != nil {
		return err
	}
	return sandbox.Close()
}

func (f *fixture) expectCached(dir string) {
	f.Helper()
	if err := f.prepareFromCache(f.request(dir)); err != nil || f.output.Len() > 0 {
		f.Errorf("not served from the cache: %v\n%s", err, &f.output)
	}
}

func (f *fixture) expectStale(dir string) {
	f.Helper()
	if err := f.prepareFromCache(f.request(dir)); !errors.Is(err, os.ErrNotExist) {
		f.Errorf("got %v, want an attempt to start Julia", err)
	}
}

// cloneAgain gives the project file a new time, as a new clone at the same path has.
func (f *fixture) cloneAgain(dir string) {
	later := time.Now().Add(time.Hour)
	f.must(os.Chtimes(filepath.Join(dir, "Project.toml"), later, later))
}

func TestEntriesThatNoRunHasUsedForLongAreRemoved(t *testing.T) {
	f := fixtureWithoutJulia(t, "1.12.0")
	entryOf := func(name string, age time.Duration) string {
		entry, err := openEntry(f.request(f.writePackage(name, "", "")))
		f.must(err)
		f.must(os.Chtimes(string(entry), time.Time{}, time.Now().Add(-age)))
		return string(entry)
	}
	old, recent, resumed := entryOf("Old", maxUnusedAge+time.Hour), entryOf("Recent", maxUnusedAge-time.Hour), entryOf("P", 0)
	testjulia.WriteFiles(f, resumed, files{"kept": ""})
	f.must(os.Chtimes(resumed, time.Time{}, time.Now().Add(-2*maxUnusedAge)))
	f.expectStale(filepath.Join(f.root, "P"))
	f.expect("old, recent and resumed", fmt.Sprint(paths.Exists(old), paths.Exists(recent), paths.Exists(filepath.Join(resumed, "kept"))), "false true true")
}

// The depot has no registry here, and none is needed.
func TestConcurrentRunsPrecompileOnceAndShareNoFolder(t *testing.T) {
	onJulias(t, []string{"1.6"}, func(f *fixture) {
		f.withPrecompilation()
		log := filepath.Join(f.TempDir(), "log")
		dir := f.writePackage("P", testTarget("Test"), fmt.Sprintf(`open(io -> print(io, "x"), %q, "a")`, log))
		check := f.expectUntouched()
		sandboxes := make([]*Sandbox, 4)
		var group sync.WaitGroup
		for i := range sandboxes {
			request := f.request(dir)
			request.Output = nil
			group.Add(1)
			go func() {
				defer group.Done()
				var err error
				if sandboxes[i], err = Prepare(f.Context(), request); err != nil {
					f.Error(err)
				}
			}()
		}
		group.Wait()
		if f.Failed() {
			return
		}
		folders := map[string]string{}
		for _, sandbox := range sandboxes {
			folders[sandbox.Dir] = f.eval(sandbox, "using P, Test")
			testjulia.WriteFiles(f, sandbox.Dir, files{"LocalPreferences.toml": "[P]\nleft = true\n"})
			sandbox.Close()
		}
		f.expect("distinct folders", fmt.Sprint(len(folders)), "4")
		evaluations, _ := os.ReadFile(log)
		f.expect("evaluations of the module", string(evaluations), "x")
		f.expect("registries", fmt.Sprint(registries(f.julia)), "[]")
		check()

		next := f.prepare(f.request(dir))
		_, reused := folders[next.Dir]
		if !reused || paths.Exists(filepath.Join(next.Dir, "LocalPreferences.toml")) {
			f.Errorf("%s should be one of %v, as new", next.Dir, keys(folders))
		}
	})
}

func TestWhatTheCacheDependsOn(t *testing.T) {
	onJulias(t, []string{"1.6"}, func(f *fixture) {
		const artifact = "0123456789012345678901234567890123456789"
		f.withPrecompilation()
		f.publish(releases[0])
		f.writePackage("Near", "", "")
		// A package that does not precompile is for the worker to report.
		dir := f.writePackage("P", section("deps", "Dep", "Near"), "error()")
		f.write(files{
			"P/Manifest.toml":  fmt.Sprintf("[[Near]]\nuuid = %q\npath = '..\\Near'\n", uuidOf("Near")),
			"P/Artifacts.toml": fmt.Sprintf("[data]\ngit-tree-sha1 = %q\n", artifact),
		})
		testjulia.WriteFiles(f, f.depot, files{"artifacts/" + artifact + "/data": ""})
		f.prepare(f.request(dir))

		for _, path := range []string{"packages/Dep", "artifacts/" + artifact, "compiled/v1.6/Dep", "registries/Local/Dep/Compat.toml"} {
			path, aside := filepath.Join(f.depot, path), filepath.Join(f.TempDir(), "aside")
			f.must(os.Rename(path, aside))
			f.expectStale(dir)
			f.must(os.Rename(aside, path))
			f.expectCached(dir)
		}
		for _, name := range []string{
			"P/Manifest.toml", "P/JuliaManifest.toml", "P/LocalPreferences.toml", "P/test/Project.toml", "P/deps/build.jl",
			"P/Artifacts.toml", "Near/Project.toml",
		} {
			path := filepath.Join(f.root, name)
			old, absent := os.ReadFile(path)
			f.write(files{name: string(old) + "\n"})
			f.expectStale(dir)
			if f.write(files{name: string(old)}); absent != nil {
				f.must(os.Remove(path))
			}
			f.expectCached(dir)
		}
		f.write(files{"P/src/P.jl": module("P", ""), "P/test/items.jl": "", "P/Manifest-v1.6.toml": ""})
		f.expectCached(dir)

		for what, change := range map[string]func(*Request){
			"flags":           func(r *Request) { r.JuliaFlags = nil },
			"force":           func(r *Request) { r.ForceLatestCompatible = true },
			"no re-resolving": func(r *Request) { r.NoReresolve = true },
			"build":           func(r *Request) { r.Julia.Build += "+1" },
			"cache folder": func(r *Request) {
				r.CacheDir = filepath.Join(f.TempDir(), "moved")
				f.must(os.CopyFS(r.CacheDir, os.DirFS(f.cache)))
			},
			"CPU": func(r *Request) { r.Julia.Env = append(slices.Clone(r.Julia.Env), "JULIA_CPU_TARGET=generic") },
		} {
			request, julia := f.request(dir), *f.julia
			request.Julia = &julia
			if change(&request); f.prepareFromCache(request) == nil {
				f.Errorf("a change of %s was served from the cache", what)
			}
		}
	})
}

// The depot's registry is a clone here, which falls behind as one does in a depot that CI has cached.
func TestARegistryThatIsBehindIsUpdated(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		clone := f.registry
		f.registry = filepath.Join(f.TempDir(), "origin")
		release := func(version string) {
			f.publish(release{"Dep", version, nil})
			f.commit(f.registry)
		}
		release("1.0.0")
		f.git(f.registry, "clone", ".", clone)
		dir := f.writePackage("P", section("deps", "Dep"), "")
		f.prepare(f.request(dir))

		release("2.0.0")
		f.expectCached(dir)
		f.cloneAgain(dir)
		// Pkg does not update a registry twice within a short time.
		f.must(os.RemoveAll(filepath.Join(f.depot, "scratchspaces")))
		f.expect("in a new checkout", f.eval(f.prepare(f.request(dir)), "import Dep; print(Dep.V)"), "2.0.0")

		release("3.0.0")
		f.must(os.RemoveAll(filepath.Join(f.depot, "scratchspaces")))
		f.write(files{"P/Manifest.toml": ""})
		f.writePackage("P", section("deps", "Dep")+"[compat]\nDep = \"3\"\n", "")
		f.expect("for a bound that needs it", f.eval(f.prepare(f.request(dir)), "import Dep; print(Dep.V)"), "3.0.0")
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
	onJulias(t, []string{"1.6"}, func(f *fixture) {
		dir := f.writePackage("P", "", "")
		f.write(files{"P/deps/build.jl": `println("building"); sleep(3600)`})
		prepareUntil := func(word string, then func()) {
			ctx, cancel := context.WithCancel(f.Context())
			defer cancel()
			request := f.request(dir)
			request.Output = cancelOnOutput{word, func() { then(); cancel() }}
			if _, err := Prepare(ctx, request); !errors.Is(err, context.Canceled) {
				f.Errorf("cancelled at %q: got %v", word, err)
			}
		}
		prepareUntil("building", func() { prepareUntil("Waiting", func() {}) })
		f.expectStale(dir)
	})
}
