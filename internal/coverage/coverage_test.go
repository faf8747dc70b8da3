package coverage

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

const callEverything = `using Shapes
foreach(Shapes.branches, 0:2); Shapes.foldable(); Shapes.through(1); Shapes.blocks([-1, 1]); Shapes.spread([1], 2)
length(Shapes.Box(1)); @eval Shapes.@twice 1
@assert Shapes.call_back(Shapes.arity(1)) == 4 && Shapes.arity(1, 2) == 4
for f in Any[Shapes.ends_in_name, Shapes.ends_in_literal, Shapes.only_name], x in 0:1; f(x); end`

// probed has each Julia, so that it is probed only once.
var probed sync.Map

// juliaOn is a Julia with a depot of its own.
func juliaOn(t *testing.T, version string) *install.Julia {
	t.Helper()
	depot := t.TempDir()
	known, ok := probed.Load(version)
	if !ok {
		known = *testjulia.Julia(t, version, depot)
		probed.Store(version, known)
	}
	julia := known.(install.Julia)
	julia.Env = testjulia.Env(depot)
	return &julia
}

func run(t *testing.T, julia *install.Julia, flags []string, dir, script string) {
	t.Helper()
	if output, err := julia.Command(append(flags, "--project="+dir, "-e", script)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func covFiles(dir string) []string {
	var names []string
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".cov") {
			names = append(names, filepath.Base(path))
		}
		return err
	})
	return names
}

// measure runs each script in a process of its own, and gives the hits of each counted line by file name.
func measure(t *testing.T, julia *install.Julia, dir string, flags []string, scripts ...string) (map[string]map[int]int64, []result.Diagnostic) {
	t.Helper()
	cache := filepath.Join(t.TempDir(), "100%p")
	measurement, err := Options{}.Begin(julia, dir, cache)
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range scripts {
		run(t, julia, append(measurement.WorkerFlags(), flags...), dir, script)
	}
	files, warnings := measurement.Finish(t.Context())
	if left, _ := os.ReadDir(filepath.Join(cache, "coverage")); len(left) > 0 {
		t.Errorf("left in the cache: %v", left)
	}
	return hitsByName(files), warnings
}

func hitsByName(files []result.FileCoverage) map[string]map[int]int64 {
	byName := map[string]map[int]int64{}
	for _, file := range files {
		lines := map[int]int64{}
		for i, hits := range file.Coverage {
			if hits != nil {
				lines[i+1] = *hits
			}
		}
		byName[filepath.Base(file.URI)] = lines
	}
	return byName
}

func realTempDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Julia is the oracle here: a line that is reported as missed must be one that calling everything hits.
func TestEveryMissedLineCanBeHit(t *testing.T) {
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			julia, dir := juliaOn(t, version), realTempDir(t)
			if err := os.CopyFS(dir, os.DirFS("testdata/Shapes")); err != nil {
				t.Fatal(err)
			}
			missed := []int{11, 14, 16, 18, 31, 38, 47, 57, 60, 75, 79, 82, 115, 120, 124}
			if flags := SandboxFlags(julia); flags != nil {
				run(t, julia, flags, dir, "using Shapes")
				// It ran only while precompiling, which a worker that rejected this cache would do again, and count.
				missed = append(missed, 98)
			}
			idle, warnings := measure(t, julia, dir, nil, "using Shapes")
			busy, more := measure(t, julia, dir, nil, callEverything)
			if left := covFiles(dir); left != nil {
				t.Errorf("left in the checkout: %v", left)
			}
			if len(warnings)+len(more) > 0 {
				t.Errorf("warnings: %v %v", warnings, more)
			}
			for _, line := range missed {
				if hits, counted := idle["Shapes.jl"][line]; julia.AtLeast(1, 4) && (!counted || hits != 0) {
					t.Errorf("line %d never ran; counted: %v, hits: %d", line, counted, hits)
				}
			}
			for line, hits := range busy["Shapes.jl"] {
				// Julia 1.0 does not count a closure that it inlines into Base's code.
				if hits == 0 && (version != "1.0" || line != 57) {
					t.Errorf("line %d is missed, although everything ran", line)
				}
			}
			var uncounted []int
			for _, line := range slices.Sorted(maps.Keys(idle["Shapes.jl"])) {
				if _, counted := busy["Shapes.jl"][line]; !counted {
					uncounted = append(uncounted, line)
				}
			}
			// Julia 1.0 counts no line that it optimises away, and 1.12 no function that returns a constant.
			if want := map[string][]int{"1.12": {4}}[version]; version != "1.0" && !slices.Equal(uncounted, want) {
				t.Errorf("lines %v count only while they are missed; want %v", uncounted, want)
			}
		})
	}
}

func TestWhichLinesCount(t *testing.T) {
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			root := realTempDir(t)
			dir := filepath.Join(root, "my pkg é#1")
			testjulia.WriteFiles(t, root, map[string]string{"Dep/src/Dep.jl": "module Dep\n@noinline help(x) = x + 1\nend\n"})
			testjulia.WriteFiles(t, dir, map[string]string{
				"Project.toml": "name = \"P\"\nuuid = \"0c5f4e1a-8d27-4b63-a9f0-7e3d1c2b5a48\"\n",
				"src/P.jl": "module P\r\nf(x) = x + 1\r\ng(x) = x + 2\r\nh(x) = x + 3 # COV_EXCL_LINE\r\n" +
					"# COV_EXCL_START\r\ni(x) = x + 4\r\n# COV_EXCL_STOP\r\nj(x) = x + 5\r\n" +
					"macro testitem(args...) end # COV_EXCL_LINE\r\n@testitem \"inline\" begin\r\n    k(x) = x + 6\r\nend\r\nend\r\n",
				"src/broken.jl":   "f(1, ; end\n",
				"src/open.jl":     "\ufeffa(x) = x + 1\n# COV_EXCL_START\nb(x) = x + 1\n",
				"src/P.jl.1.cov":  "the user's own",
				"ext/PExt.jl":     "module PExt\nl(x) = x + 7\nend\n",
				"test/helpers.jl": "m(x) = x + 8\n",
			})
			script := fmt.Sprintf(`push!(LOAD_PATH, raw"%s"); using P, Dep; P.f(1); P.h(1); Dep.help(1); include(raw"%s"); m(1)`,
				root, filepath.Join(dir, "test", "helpers.jl"))
			// Julia 1.0 takes several seconds to precompile a package, and counts the same without.
			flags := map[string][]string{"1.0": {"--compiled-modules=no"}}[version]
			hits, warnings := measure(t, juliaOn(t, version), dir, flags, script, script)

			want := map[string]map[int]int64{"P.jl": {2: 2, 3: 0, 8: 0}, "open.jl": {1: 0}, "PExt.jl": {2: 0}}
			if version == "1.0" {
				want["P.jl"][2] = 4 // it counts a one-line function twice
			}
			if diff := cmp.Diff(want, hits); diff != "" {
				t.Error(diff)
			}
			if len(warnings) != 2 || !strings.HasSuffix(warnings[0].URI, "/broken.jl") || !strings.Contains(warnings[0].Message, "cannot parse") ||
				warnings[1].Line != 2 || !strings.Contains(warnings[1].Message, "no COV_EXCL_STOP") {
				t.Errorf("warnings: %v", warnings)
			}
			if left := covFiles(root); !slices.Equal(left, []string{"P.jl.1.cov"}) {
				t.Errorf(".cov files: %v; want only the user's", left)
			}
		})
	}
}

// beginWithTracefiles begins a measurement whose workers wrote tracefiles, in which FILE stands for its one source.
func beginWithTracefiles(t *testing.T, tracefiles ...string) *Measurement {
	t.Helper()
	dir := realTempDir(t)
	testjulia.WriteFiles(t, dir, map[string]string{"src/P.jl": "f(x) = x\ng(x) = x\nh(x) = x\n"})
	measurement, err := Options{}.Begin(juliaOn(t, "1.10"), dir, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	measurement.WorkerFlags()
	for i, text := range tracefiles {
		testjulia.WriteFiles(t, measurement.scratch, map[string]string{fmt.Sprint(i, ".info"): strings.ReplaceAll(text, "FILE", measurement.sources[0].path)})
	}
	return measurement
}

func TestCountsAddUpIn64Bits(t *testing.T) {
	t.Parallel()
	whole := "SF:FILE\nDA:1,3000000000\nDA:2,18446744073709551615\nDA:99,1\nend_of_record\nSF:/other.jl\nDA:3,1\nend_of_record\n"
	files, warnings := beginWithTracefiles(t, whole, whole, "SF:FILE\nDA:3,12").Finish(t.Context())
	want := map[string]map[int]int64{"P.jl": {1: 6_000_000_000, 2: 1<<63 - 1, 3: 0}}
	if diff := cmp.Diff(want, hitsByName(files)); diff != "" || len(warnings) > 0 {
		t.Error(diff, warnings)
	}
}

func TestNoDataIsNotZeroPercent(t *testing.T) {
	t.Parallel()
	files, warnings := beginWithTracefiles(t, "SF:/other.jl\nDA:3,1\nend_of_record\n").Finish(t.Context())
	if files != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Message, "no coverage data") {
		t.Error(files, warnings)
	}
}

func TestInterruptionKeepsTheCounters(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	files, warnings := beginWithTracefiles(t, "SF:FILE\nDA:1,5\nend_of_record\n").Finish(ctx)
	hits := hitsByName(files)["P.jl"]
	// The source may or may not have been parsed by now.
	if hits[1] != 5 || (len(hits) == 3) == (len(warnings) == 1) {
		t.Error(hits, warnings)
	}
}
