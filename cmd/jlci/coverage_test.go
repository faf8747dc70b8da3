package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/git/gittest"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

const coveredSource = "module P\n@noinline f(x) = x + 1\n@noinline g(x) = x + 2\nend\n"

// measuring adds an LCOV report to a run.
func (r *run) measuring() *run {
	r.cmd.Args = append(r.cmd.Args, "--coverage-lcov="+r.file("lcov.info"))
	return r
}

func (r *run) leftNoCovFile(dir string) {
	r.Helper()
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || strings.HasSuffix(path, ".cov") {
			r.Errorf("left behind: %s %v", path, err)
		}
		return nil
	})
}

func TestTimeoutKeepsCoverage(t *testing.T) {
	t.Parallel()
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			dir := newPackage(t, t.TempDir(), map[string]string{
				"src/P.jl":  coveredSource,
				"test/t.jl": "@testitem \"covers f\" begin\n@test P.f(1) == 2\nend\n@testitem \"hangs\" timeout=2 begin\nwhile true end\nend\n",
			})
			r := prepare(t, version, dir).measuring().exits(1)
			r.item("hangs", result.Timeout)
			r.leftNoCovFile(dir)
			if runtime.GOOS == "windows" {
				r.contains(asJSON(r.results.Warnings), "is partial")
				return
			}
			r.contains(r.read("lcov.info"), "SF:src/P.jl\nDA:2,", "\nDA:3,0\nLF:2\nLH:1\nend_of_record\n")
			r.lacks(asJSON(r.results.Warnings), "partial")
		})
	}
}

func TestCrashMakesCoveragePartial(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1.0", "1.12"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			dir := newPackage(t, t.TempDir(), map[string]string{
				"src/P.jl":  coveredSource,
				"test/t.jl": "@testitem \"aborts\" begin\nP.g(1)\nccall(:abort, Cvoid, ())\nend\n@testitem \"covers f\" begin\nP.f(1)\nend\n",
			})
			r := prepare(t, version, dir).measuring().exits(1)
			r.contains(asJSON(r.results.Warnings), "coverage of P is partial")
			r.contains(r.read("lcov.info"), "LH:1\n")
			r.leftNoCovFile(dir)
		})
	}
}

func TestCoverageAddsUpOverWorkersAndProfiles(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"test/t.jl": "@testitem \"twice\" begin\nP.f(1); P.f(2)\nend\n@testitem \"once\" begin\nP.f(3)\nend\n",
	})
	repository := gittest.Init(t, dir, map[string]string{"src/P.jl": "module P\n@noinline f(x) = x + 1\nend\n"})
	repository.Write(map[string]string{"src/P.jl": coveredSource})
	r := prepare(t, "1.10", dir, "--julia-cmd="+testjulia.Path(t, "1.12"), "--isolate", "--check-bounds=yes", "--base=main", "--min-coverage=50", "--min-patch-coverage=1")
	r.cmd.Args = append(r.cmd.Args, "--report=jsonl="+r.file("log.jsonl"))
	r.exits(1).contains(r.output.String(), "Coverage: 50.0% (1 of 2 lines)\n   50.0%  src/P.jl  not run: 3\nChanged lines since main: 0.0% (0 of 1 line)\n")
	r.lacks(r.output.String(), "minimum of 50%")

	// A replay asks neither Julia nor git.
	repository.Git("restore", ".")
	replay := prepare(t, "", dir)
	replay.cmd.Args = []string{"jlci", "replay", r.file("log.jsonl"), "--results-json=" + replay.file("results.json")}
	replay.measuring().exits(1).contains(replay.read("lcov.info"), "SF:src/P.jl\nDA:2,6\nDA:3,0\n")
	replay.contains(replay.output.String(), r.output.String())
}

func TestCoverageKeepsToTheChosenFoldersOfItsPackage(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1.6", "1.12"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			testjulia.WriteFiles(t, root, map[string]string{
				".git/HEAD":              "ref: refs/heads/main\n",
				"pkgs/Foo/Project.toml":  project(t, "Foo"),
				"pkgs/Foo/src/Foo.jl":    "module Foo\ninclude(\"../lib/core/f.jl\")\ng(x) = f(x) + 1\ng(1)\nend\n",
				"pkgs/Foo/lib/tool.jl":   "folded() = 1\ntool(x) = x + folded()\n",
				"pkgs/Foo/lib/core/f.jl": "f(x) = x + 1\nunused(x) = x + 2\n",
				"pkgs/Foo/test/t.jl":     "@testitem \"both\" begin\ninclude(\"../../Foo2/src/Foo2.jl\")\ninclude(\"../lib/tool.jl\")\n@test tool(Foo.g(Foo2.f(1))) == 5\nend\n",
				"pkgs/Foo2/src/Foo2.jl":  "module Foo2\nf(x) = x + 1\nend\n",
			})
			r := prepare(t, version, filepath.Join(root, "pkgs", "Foo"), "--coverage-dir=lib/", "--coverage-dir=./lib/core").measuring().exits(0)
			loaded, included, _ := strings.Cut(r.read("lcov.info"), "SF:pkgs/Foo/lib/tool.jl\n")
			if want := "SF:pkgs/Foo/lib/core/f.jl\nDA:1,1\nDA:2,0\nLF:2\nLH:1\nend_of_record\n"; loaded != want {
				t.Errorf("got\n%swant\n%s", loaded, want)
			}
			// Julia 1.12 folds line 1 away without counting it.
			r.contains(included, "DA:2,1\n")
			r.lacks(included, "DA:1,0\n")
			r.lacks(included, "SF:")
		})
	}
}

func TestCoverageCountsExtensionsAndCodeThatWasPrecompiled(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1.10", "1.12"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			const dates = "Dates = \"ade2ca70-3891-5945-98fb-dc099432e06a\"\n"
			dir := newPackage(t, t.TempDir(), map[string]string{
				"Project.toml": project(t, "P") + "[weakdeps]\n" + dates + "[extensions]\nPExt = \"Dates\"\n[extras]\n" + dates + "[targets]\ntest = [\"Dates\"]\n",
				"src/P.jl":     "module P\nf(x) = x + 1\ng(x) = f(x) + 2\ng(1)\nend\n",
				"ext/PExt.jl":  "module PExt\nusing P, Dates\nP.f(d::Day) = d + d\nP.f(d::Year) = d + d\nP.f(Day(1))\nend\n",
				"test/t.jl":    "@testitem \"a\" begin\nusing Dates\n@test P.g(1) == 4\n@test P.f(Day(1)) == Day(2)\nend\n",
			})
			r := prepare(t, version, dir).measuring().exits(0)
			r.contains(r.read("lcov.info"), "SF:ext/PExt.jl\nDA:3,1\nDA:4,0\n", "SF:src/P.jl\nDA:2,1\nDA:3,1\n")
		})
	}
}

func TestCoverageOptionsThatCannotWorkStopTheRun(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{"test/t.jl": `@testitem "a" begin end`})
	for flags, says := range map[string]string{
		"--coverage-dir=scr":            "--coverage-dir scr: no package under test has such a folder",
		"--coverage-dir=../src":         "expected a folder inside the package",
		"--base=main":                   "--base main: git says: not a git repository",
		"--min-patch-coverage=80":       "needs --base",
		"--min-coverage=80 --shard=1/2": "give the minimum to the report",
	} {
		r := prepare(t, "1.12", dir, strings.Fields(flags)...).exits(2)
		r.contains(r.output.String(), says)
	}
}

func TestNoCoverageDataGivesNoFile(t *testing.T) {
	t.Parallel()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"src/P.jl":  coveredSource,
		"test/t.jl": "@testitem \"aborts\" begin\nP.f(1)\nccall(:abort, Cvoid, ())\nend\n",
	})
	r := prepare(t, "1.12", dir).measuring()
	testjulia.WriteFiles(t, r.scratch, map[string]string{"lcov.info": "from an earlier run"})
	r.exits(1).contains(r.output.String(), "no coverage data")
	if _, err := os.Stat(r.file("lcov.info")); err == nil || r.results.Coverage != nil {
		t.Errorf("there is a file, or coverage in the results: %v", r.results.Coverage)
	}
}
