// Package testjulia gives tests real Julias that never reach the network.
package testjulia

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/textfile"
)

// Versions are the Julias that `make test` installs.
var Versions = []string{"1.0", "1.6", "1.10", "1.12"}

// TestTarget ends a Project.toml whose script may load Test.
const TestTarget = "[extras]\nTest = \"8dfed614-e22c-5e08-85e1-65c5234f0b40\"\n[targets]\ntest = [\"Test\"]\n"

// ToolsDir is where scripts/install-tools.sh puts things.
func ToolsDir() string {
	if dir := os.Getenv("JLCI_TOOLS"); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".cache", "jlci", "tools")
}

// Tool is the path of a program in an installed tool's folder. Without it the test fails;
// only `go test -short` skips it.
func Tool(t testing.TB, folder, program string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("-short: needs %s", folder)
	}
	path, err := exec.LookPath(filepath.Join(ToolsDir(), folder, "bin", program))
	if err != nil {
		t.Fatalf("%v; run scripts/install-tools.sh %s", err, folder)
	}
	return path
}

// Path is the executable of a Julia minor version.
func Path(t testing.TB, version string) string {
	t.Helper()
	return Tool(t, "julia-"+version, "julia")
}

// SharedDepot is a depot that tests share and that outlives them, so that the worker is precompiled once.
// Its registry is empty. A test that installs packages or needs a cold start makes its own depot.
func SharedDepot(t testing.TB) string {
	t.Helper()
	depot := filepath.Join(ToolsDir(), "test-depot")
	AddEmptyRegistry(t, depot)
	return depot
}

// AddEmptyRegistry keeps Pkg from downloading the General registry, which it does for a depot that has none.
func AddEmptyRegistry(t testing.TB, depot string) {
	t.Helper()
	file := filepath.Join(depot, "registries", "Empty", "Registry.toml")
	if _, err := os.Stat(file); err == nil {
		return
	}
	const registry = "name = \"Empty\"\nuuid = \"6f1d8f0e-52a4-4b5e-9d0b-3c7a1e2f4a68\"\nrepo = \"\"\n\n[packages]\n"
	if err := textfile.WriteBytes(file, []byte(registry)); err != nil {
		t.Fatal(err)
	}
}

// Env is this process's environment with Julia offline on depot, and without GitHub's variables or other Julia settings.
func Env(depot string) []string {
	var env []string
	for _, entry := range os.Environ() {
		if !strings.HasPrefix(entry, "JULIA") && !strings.HasPrefix(entry, "GITHUB_") && !strings.HasPrefix(entry, "JLCI_CACHE_DIR=") {
			env = append(env, entry)
		}
	}
	// The empty last entry keeps the caches that are bundled with Julia.
	return append(env, "JULIA_DEPOT_PATH="+depot+string(os.PathListSeparator), "JULIA_PKG_OFFLINE=true", "JULIA_PKG_SERVER=")
}

// Julia is a Julia minor version, offline on depot.
func Julia(t testing.TB, version, depot string) *install.Julia {
	t.Helper()
	julia, err := install.Probe(t.Context(), Path(t, version), Env(depot), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return julia
}

// WriteFiles creates files, named with slashes, under dir.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := textfile.WriteBytes(filepath.Join(dir, filepath.FromSlash(name)), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
}
