package compilecache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
)

// filled is a closed cache that has one image, and all of its tests recorded.
func filled(t *testing.T, dir string, change ...func(*Config)) *Cache {
	t.Helper()
	c := open(t, dir, change...)
	startWorker(t, c).compile("Base.sum").Close()
	buildPending(t, c)
	c.set.MarkRecorded("tests")
	c.set.Close()
	return c
}

func TestDamageLeavesAnEmptyCacheThatMustBeRecordedAgain(t *testing.T) {
	write := func(text string) func(*Cache) error {
		return func(c *Cache) error { return os.WriteFile(filepath.Join(c.dir, indexName), []byte(text), 0o666) }
	}
	for name, damage := range map[string]func(*Cache) error{
		"none":          nil,
		"cut index":     write(`{"Images":[{"Na`),
		"null index":    write(`null`),
		"null image":    write(`{"Images":[null],"Packages":{},"Foreign":{}}`),
		"null pending":  write(`{"Pending":[{"Signatures":[null]}],"Packages":{},"Foreign":{}}`),
		"outside image": write(`{"Images":[{"Name":".."}],"Packages":{},"Foreign":{}}`),
		"missing image": func(c *Cache) error { return os.Remove(c.imageFile(c.index.Images[0])) },
		"changed image": func(c *Cache) error {
			return os.WriteFile(c.imageFile(c.index.Images[0]), append(make([]byte, 999), 1), 0o666)
		},
	} {
		dir := t.TempDir()
		before := filled(t, dir)
		halfBuilt := filepath.Join(before.dir, "build-1")
		err := os.Mkdir(halfBuilt, 0o777)
		if damage != nil {
			err = errors.Join(err, damage(before))
		}
		if err != nil {
			t.Fatal(err)
		}
		c, isWhole := open(t, dir), damage == nil
		if (len(c.index.Images) == 1) != isWhole || c.set.IsRecorded("tests") != isWhole || paths.Exists(before.imageDir(before.index.Images[0])) != isWhole {
			t.Errorf("%s: the index is %+v", name, c.index)
		}
		if paths.Exists(halfBuilt) || c.set.IsRecorded("other tests") {
			t.Errorf("%s: a half-built image is left, or other tests count as recorded", name)
		}
	}
}

func TestASecondRunOnlyReadsUntilItTakesOver(t *testing.T) {
	dir := t.TempDir()
	filled(t, dir)
	first, second := open(t, dir), open(t, dir)
	w := startWorker(t, second)
	if files, _ := w.Images(); len(files) != 1 || w.Flags() != nil {
		t.Errorf("its worker gets %v and %v", files, w.Flags())
	}
	startWorker(t, first).compile("Base.max").Close()
	if err := second.set.TakeOver(t.Context(), first.set.Close); err != nil {
		t.Fatal(err)
	}
	wantPending(t, second, ": Base.max")
}

func TestTheLeastRecentlyUsedCacheThatIsFreeIsEvicted(t *testing.T) {
	dir := t.TempDir()
	var caches []*Cache
	for age, name := range []string{"new", "old", "in use", "long unused"} {
		rename := func(config *Config) { config.PackageDir = name }
		caches = append(caches, filled(t, dir, rename))
		if name == "in use" {
			open(t, dir, rename)
		}
		if err := os.Chtimes(caches[age].dir, time.Time{}, time.Now().Add(-time.Duration(age)*11*24*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	root, size := caches[0].set.root, sizeOfCache(caches[0].dir)
	for _, step := range []struct {
		limit int64
		fits  bool
		left  string
	}{{10 * size, true, "yyyn"}, {size * 7 / 2, true, "ynyn"}, {size * 3 / 2, false, "nnyn"}} {
		fits, left := makeRoom(root, size, step.limit), ""
		for _, c := range caches {
			left += map[bool]string{true: "y", false: "n"}[paths.Exists(c.dir)]
		}
		if fits != step.fits || left != step.left {
			t.Errorf("got %t, %s; want %+v", fits, left, step)
		}
	}
}

func TestFlagsChooseTheCacheOrRuleItOut(t *testing.T) {
	key := func(version string, flags ...string) string {
		config := Config{Julia: &install.Julia{Version: semver.MustParse(version)}, Flags: flags}
		if whyNoCache(config.Julia, flags) != "" {
			return "none"
		}
		return config.key()
	}
	usual := key("1.10.0")
	for flag, want := range map[string]string{
		"--threads=4": "same", "--color=yes": "same", "--check-bounds=yes": "other", "-O1": "other", "--inline=no": "other",
		"--compile=min": "none", "--compiled-modules=no": "none", "--load=a.jl": "none", "--trace-compile=a": "none", "--code-coverage=user": "none",
	} {
		got := map[string]string{usual: "same", "none": "none"}[key("1.10.0", flag)]
		if got != want && (got != "" || want != "other") {
			t.Errorf("%s: got %q, want %s", flag, got, want)
		}
	}
	if key("1.9.4") != "none" {
		t.Error("Julia 1.9 has a cache")
	}
}

func TestBuildingAfterTheTests(t *testing.T) {
	many := func(module string) []string {
		return []string{module + ".a", module + ".b", module + ".c", module + ".d", module + ".e", module + ".f"}
	}
	for name, c := range map[string]struct {
		functions []string
		// saved is what parallel workers saved over one.
		saved  time.Duration
		change func(*Cache)
		want   bool
	}{
		"a first run on several workers": {many("P"), 20 * time.Second, func(*Cache) {}, true},
		"a first run on one":             {many("P"), 0, func(*Cache) {}, false},
		"little pending":                 {many("P")[:2], 20 * time.Second, func(*Cache) {}, false},
		"little beside a long suite":     {many("P"), time.Hour, func(*Cache) {}, false},
		"a new test":                     {many("P"), 20 * time.Second, func(c *Cache) { c.reused[&image{}] = true }, false},
		"the run after a new test":       {many("P"), 20 * time.Second, func(c *Cache) { c.reused[&image{}], c.hadBacklog = true, true }, true},
		"an edited package":              {many("P"), 20 * time.Second, func(c *Cache) { c.wasEdited, c.hadBacklog = true, true }, false},
		"what outlasts that edit":        {many("Base"), 20 * time.Second, func(c *Cache) { c.wasEdited, c.hadBacklog = true, true }, true},
		"builds that keep failing":       {many("P"), 20 * time.Second, func(c *Cache) { c.index.Failures[layerOf(true)] = maxFailures }, false},
		"a discarded cache":              {many("P"), 20 * time.Second, func(c *Cache) { c.set.Discard() }, false},
	} {
		cache := open(t, t.TempDir())
		startWorker(t, cache).note("own", "P").compile(c.functions...).Close()
		cache.set.stopTicking()
		cache.set.busyTime = c.saved
		c.change(cache)
		ctx, cancel := context.WithCancel(t.Context())
		cache.set.BuildAfterTests(ctx, func(limit time.Duration) {
			if cancel(); limit > c.saved {
				t.Errorf("%s: it may take %v", name, limit)
			}
		})
		if built := ctx.Err() != nil; built != c.want {
			t.Errorf("%s: built is %t", name, built)
		}
		cancel()
	}
}
