package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

func TestACheckoutOfALoadedStandardLibraryIsRefusedBeforeJuliaStarts(t *testing.T) {
	onJulias(t, testjulia.Versions, func(f *fixture) {
		expectRefusal := func(dir, name string) {
			f.Helper()
			err := f.prepareFromCache(f.request(dir))
			if refusal := new(UnresolvedError); !errors.As(err, &refusal) || !strings.HasPrefix(refusal.Reason, name+" is a standard library of Julia") {
				f.Errorf("%s in %s: got %v", name, dir, err)
			}
		}
		for _, name := range []string{"SHA", "Test", "Markdown"} {
			expectRefusal(f.writePackage(name, "", ""), name)
			dir := f.writePackage("P", section("deps", name), "")
			f.write(files{"P/Manifest.toml": developedEntry(name, "../"+name)})
			expectRefusal(dir, name)
			if f.julia.AtLeast(1, 11) {
				expectRefusal(f.writePackage("Q", testTarget(name)+fmt.Sprintf("[sources]\n%s = {path = \"../%[1]s\"}\n", name), ""), name)
			}
		}
	})
}

func TestWorkerLibrariesAreTheWorkersDependencies(t *testing.T) {
	deps := regexp.MustCompile(`(?m)^\[deps\]\r?\n((?:\w+ = "[0-9a-f-]+"\r?\n)+)`)
	isTestData := func(dir string) bool { return filepath.Base(dir) == "testdata" }
	var declared []string
	walkFiles(filepath.Join("..", "worker"), isTestData, func(path string) {
		text, _ := os.ReadFile(path)
		if match := deps.FindSubmatch(text); match != nil && !strings.HasSuffix(path, "_test.go") {
			for line := range strings.Lines(string(match[1])) {
				declared = append(declared, strings.Fields(line)[0])
			}
		}
	})
	if slices.Sort(declared); !slices.Equal(declared, workerLibraries) {
		t.Errorf("the worker's [deps] has %v, but workerLibraries is %v", declared, workerLibraries)
	}
}

// Pkg itself needs Dates.
func TestACheckoutOfAnyOtherStandardLibraryIsTested(t *testing.T) {
	onJulias(t, []string{"1.12"}, func(f *fixture) {
		dir := f.writePackage("Dates", "", "")
		f.expect("loaded from", f.eval(f.prepare(f.request(dir)), "import Dates; print(pathof(Dates))"), filepath.Join(dir, "src", "Dates.jl"))
	})
}
