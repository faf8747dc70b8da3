package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestPreferencesFromTheLoadPath(t *testing.T) {
	t.Parallel()
	const show = `println("<", P.COLOUR, ">")`
	dir := t.TempDir()
	newPackage(t, filepath.Join(dir, "P"), map[string]string{
		"src/P.jl": `module P
			Base.record_compiletime_preference(Base.PkgId(P).uuid, "colour")
			const COLOUR = get(Base.get_preferences(Base.PkgId(P).uuid), "colour", "none")
			end`,
		"test/a.jl":        `@testitem "a" begin ` + show + " end",
		"test/runtests.jl": "import P; " + show,
	})
	testjulia.WriteFiles(t, dir, map[string]string{
		"site/Project.toml":          "",
		"site/LocalPreferences.toml": "[P]\ncolour = \"red\"\n",
		"other/Project.toml":         "[preferences.P]\ncolour = \"blue\"\n",
	})
	loadPath := func(entries ...string) string {
		return "JULIA_LOAD_PATH=" + strings.Join(entries, string(os.PathListSeparator))
	}
	expect := func(want, inherited string, flags ...string) {
		t.Helper()
		r := prepare(t, "1.10", "P", flags...)
		r.cmd.Dir, r.cmd.Env = dir, append(r.cmd.Env, inherited)
		r.contains(text(r.exits(0).item("a", result.Passed).Output), want)
		r.contains(text(r.item("runtests.jl", result.Passed).Output), want)
	}
	expect("<red>", loadPath("", "site", "other"))
	expect("<blue>", loadPath("", "site", "other"), "--env="+loadPath("", "other/Project.toml", "site"))
	expect("<none>", loadPath("", "site", "other"), `--env-json={"JULIA_LOAD_PATH": null}`)
	testjulia.WriteFiles(t, dir, map[string]string{"site/LocalPreferences.toml": "[P]\ncolour = \"green\"\n"})
	expect("<green>", loadPath("", "site", "other"))

	oracle := exec.Command(testjulia.Path(t, "1.10"), "--startup-file=no", "--project=P", "-e", "import Pkg; Pkg.test()")
	oracle.Dir, oracle.Env = dir, append(testjulia.Env(testjulia.SharedDepot(t)), loadPath("", "site", "other"), "JULIA_PKG_PRECOMPILE_AUTO=0")
	if output, err := oracle.CombinedOutput(); err != nil || !strings.Contains(string(output), "<green>") {
		t.Errorf("Pkg.test: %v\n%s", err, output)
	}
}

func TestDamagedSandboxesAndProbesAreMadeAgain(t *testing.T) {
	t.Parallel()
	cache := t.TempDir()
	dir := newPackage(t, t.TempDir(), map[string]string{
		"deps/build.jl": `write("built", "")`,
		"test/a.jl":     `@testitem "a" begin @test isfile(joinpath(pkgdir(P), "deps", "built")) end`,
	})
	passes := func() {
		t.Helper()
		prepare(t, "1.10", dir, "--env=JLCI_CACHE_DIR="+cache).exits(0).item("a", result.Passed)
	}
	passes()
	for _, divisor := range []int64{2, 1 << 30} {
		for _, folder := range []string{"sandboxes", "julias"} {
			err := filepath.Walk(filepath.Join(cache, folder), func(path string, info fs.FileInfo, err error) error {
				if err != nil || info.IsDir() {
					return err
				}
				return os.Truncate(path, info.Size()/divisor)
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		passes()
	}
}
