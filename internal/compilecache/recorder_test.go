package compilecache

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/julia/install"
)

// open gives the cache of a package P, in a set that builds nothing by itself.
func open(t *testing.T, dir string, change ...func(*Config)) *Cache {
	t.Helper()
	set := NewSet(dir, 0, t.Logf)
	t.Cleanup(set.Close)
	config := Config{Julia: &install.Julia{Version: semver.MustParse("1.12.5")}, PackageName: "P", PackageDir: "/P"}
	for _, apply := range change {
		apply(&config)
	}
	c := set.Open(config)
	c.UseSandbox(t.TempDir(), nil)
	return c
}

// fakeWorker writes what a worker would.
type fakeWorker struct {
	*Recorder
	t *testing.T
}

func startWorker(t *testing.T, c *Cache) fakeWorker {
	w := fakeWorker{c.NewRecorder(), t}
	w.Images()
	return w.note("initial", "Base", "Main", "Test")
}

func (w fakeWorker) append(name, text string) {
	file, err := os.OpenFile(w.file(name), os.O_APPEND|os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		w.t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		w.t.Fatal(err)
	}
}

func (w fakeWorker) note(kind string, names ...string) fakeWorker {
	trace, _ := os.ReadFile(w.file("trace"))
	for _, name := range names {
		w.append("notes", fmt.Sprintf("%s\x00%d\x00%s\x00\x00abc\x00\x00", kind, len(trace), name))
	}
	return w
}

func (w fakeWorker) compile(functions ...string) fakeWorker {
	for _, function := range functions {
		w.append("trace", "#=  500.0 ms =# precompile(Tuple{typeof("+function+")})\n")
	}
	return w
}

// pendingIn describes each group as "needs: functions".
func pendingIn(c *Cache) (groups []string) {
	for _, g := range c.index.Pending {
		text := strings.Join(g.Needs.sorted(), " ") + ":"
		for _, s := range g.Signatures {
			text += " " + strings.TrimSuffix(strings.TrimPrefix(s.Text, "Tuple{typeof("), ")}")
		}
		groups = append(groups, text)
	}
	return groups
}

func wantPending(t *testing.T, c *Cache, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, pendingIn(c)); diff != "" {
		t.Error(diff)
	}
}

// buildPending stands in for the builder. It returns the new images' names.
func buildPending(t *testing.T, c *Cache) (built []string) {
	t.Helper()
	for len(c.index.Pending) > 0 {
		b := c.newBuilder(c.index.Pending[0].first(1e9))
		b.image.Requires, b.image.LastUsed = b.batch.Needs, time.Now()
		if err := os.Mkdir(c.imageDir(b.image), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(c.imageFile(b.image), make([]byte, 1000), 0o666); err != nil {
			t.Fatal(err)
		}
		b.image.Bytes, b.image.Checksum, _ = measureFiles(c.imageDir(b.image))
		b.finish(nil)
		built = append(built, b.image.Name)
	}
	return built
}

func TestSignaturesAreGroupedByWhatTheyNeed(t *testing.T) {
	c := open(t, t.TempDir())
	startWorker(t, c).note("package", "Dep").note("own", "P").compile("Base.sum", "P.f", "Dep.g", "Main.helper", "Late.init", "anonymous.f").
		note("package", "Late").compile("Late.h", "Base.max", "Base.sum", "P.k), Late.T(").Close()
	wantPending(t, c, "Dep: Base.sum Dep.g Base.max", "Dep P: P.f", "Dep Late: Late.h", "Dep Late P: P.k), Late.T(")
	if usage := c.set.Usage(); usage != (Usage{Compiled: 9}) {
		t.Errorf("usage is %+v", usage)
	}
}

func TestCoverageKeepsNothingOfThePackage(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	startWorker(t, c).note("own", "P").compile("Base.sum", "P.f").Close()
	built := buildPending(t, c)
	c.set.Close()

	c = open(t, dir, func(config *Config) { config.Coverage = true })
	w := startWorker(t, c)
	if files, _ := w.Images(); len(files) != 1 || filepath.Base(files[0]) != built[0]+".ji" {
		t.Errorf("the worker gets %v of %v", files, built)
	}
	w.note("own", "P").compile("P.f", "P.g", "Base.max").Close()
	wantPending(t, c, ": Base.max")
}

func TestCodeThatAPackageInvalidatesMovesToAnImageThatRequiresIt(t *testing.T) {
	c := open(t, t.TempDir())
	var images []string
	for _, want := range [][]string{{": Base.show"}, {"Late: Base.show"}, {"Late P: Base.show"}, nil} {
		startWorker(t, c).note("own", "P").note("package", "Late").note("loaded", images...).compile("Base.show").Close()
		wantPending(t, c, want...)
		images = append(images, buildPending(t, c)...)
	}
}

func TestAStaleImageTakesThoseBuiltOnItAlong(t *testing.T) {
	c := open(t, t.TempDir())
	var images []string
	for _, function := range []string{"Base.sum", "P.f", "P.g"} {
		startWorker(t, c).note("own", "P").compile(function).Close()
		images = append(images, buildPending(t, c)...)
	}
	c.index.Images[2].Requires = names{"P": true, images[1]: true}
	startWorker(t, c).note("loaded", images[0]).note("own", "P").note("stale", images[1]).compile("P.f", "P.g").Close()
	wantPending(t, c, "P: P.f P.g")
	if usage := c.set.Usage(); usage.Reused != 1 || usage.Outdated != 2 || len(c.index.Images) != 1 {
		t.Errorf("usage is %+v, with %d images left", usage, len(c.index.Images))
	}
}

func TestTraceLines(t *testing.T) {
	for line, want := range map[string]*signature{
		"precompile(Tuple{A.f})\n":                                     {Text: "Tuple{A.f}", Seconds: typicalSeconds},
		"#= 1250.0 ms =# precompile(Tuple{A.f}) # recompile\r\n":       {Text: "Tuple{A.f}", Seconds: 1.25},
		"precompile(Tuple{A.f})":                                       nil,
		"precompile(Tuple{\x00})\n":                                    nil,
		"precompile(Tuple{\xff})\n":                                    nil,
		"precompile(" + strings.Repeat("x", maxSignatureBytes) + ")\n": nil,
	} {
		if got := parseTraceLine([]byte(line)); !cmp.Equal(got, want) {
			t.Errorf("%.60q gives %+v", line, got)
		}
	}
	s := signature{Text: `Tuple{typeof(A.B.:(+)), Array{T, 1} where T<:Ünï.C, Val{1.5}, Main.var"#1#2"{D.E}}`}
	if got := s.modules().sorted(); !slices.Equal(got, []string{"A", "D", "Main", "Ünï"}) {
		t.Errorf("the modules are %v", got)
	}
}

func TestAHugeLineIsPassedOver(t *testing.T) {
	c := open(t, t.TempDir())
	startWorker(t, c).compile("Base.a", strings.Repeat("x", 2*maxReadBytes), "Base.b").Close()
	wantPending(t, c, ": Base.a Base.b")
}

// However workers load packages, and wherever their files are cut as they are read, each image comes in time for its signatures.
func TestAnImageNeedsOnlyWhatWasLoadedBeforeItsSignatures(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := open(t, t.TempDir())
		loadedBefore := map[string]names{}
		for range 3 {
			w, loaded := startWorker(t, c).note("own", "P"), []string{"P"}
			for range 20 {
				if name := fmt.Sprint("D", random.IntN(5)); random.IntN(4) == 0 && !slices.Contains(loaded, name) {
					w.note("package", name)
					loaded = append(loaded, name)
				}
				text := fmt.Sprintf("Tuple{%s.f%d}", loaded[random.IntN(len(loaded))], len(loadedBefore))
				loadedBefore[text] = namesOf(loaded)
				line := "precompile(" + text + ")\n"
				cut := random.IntN(len(line))
				w.append("trace", line[:cut])
				c.set.Usage()
				w.append("trace", line[cut:])
			}
			w.Close()
		}
		for _, g := range c.index.Pending {
			for _, s := range g.Signatures {
				if !g.Needs.within(loadedBefore[s.Text]) || !s.modules().within(g.Needs) || g.Own != g.Needs["P"] {
					t.Errorf("seed %d: %s ran with %v, and its group needs %v", seed, s.Text, loadedBefore[s.Text], g.Needs)
				}
				delete(loadedBefore, s.Text)
			}
		}
		if len(loadedBefore) > 0 {
			t.Errorf("seed %d: not pending: %v", seed, loadedBefore)
		}
	}
}
