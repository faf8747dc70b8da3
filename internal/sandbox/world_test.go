package sandbox

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/testjulia"
)

type files = map[string]string

// world is a depot, a cache and a folder for checkouts. Pkg is not offline there, so that it installs and
// chooses among all versions; its only registry is a plain folder whose packages are local repositories.
type world struct {
	*testing.T
	julia                        *install.Julia
	root, depot, cache, registry string
	registered                   files
	// flags are the workers'. Precompiling takes longer than all else, so they turn it off until withPrecompilation.
	flags []string
	// output is that of the last prepare.
	output bytes.Buffer
}

func newWorld(t *testing.T, version string) *world {
	t.Helper()
	base := t.TempDir()
	w := &world{
		T: t, registered: files{}, flags: []string{"--depwarn=yes", "--compiled-modules=no"},
		root: filepath.Join(base, "my pkg", "é#1"), depot: filepath.Join(base, "depot"), cache: filepath.Join(base, "cache"),
	}
	w.registry = filepath.Join(w.depot, "registries", "Local")
	w.julia = testjulia.Julia(t, version, w.depot)
	w.julia.Env = install.Unsetenv(w.julia.Env, "JULIA_PKG_OFFLINE")
	return w
}

func onJulias(t *testing.T, versions []string, test func(*world)) {
	t.Parallel()
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t, version))
		})
	}
}

func uuidOf(name string) string {
	switch name {
	case "Test":
		return "8dfed614-e22c-5e08-85e1-65c5234f0b40"
	case "SHA":
		return "ea8e919c-243c-51af-8825-aaa63cd721ce"
	case "Markdown":
		return "d6f4376e-aef5-505a-96c1-9c027394607a"
	case "Dates":
		return "ade2ca70-3891-5945-98fb-dc099432e06a"
	}
	sum := md5.Sum([]byte(name))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:])
}

// section is a table of packages' UUIDs, such as [deps].
func section(title string, names ...string) string {
	text := "[" + title + "]\n"
	for _, name := range names {
		text += fmt.Sprintf("%s = %q\n", name, uuidOf(name))
	}
	return text
}

func header(name, version string) string {
	return fmt.Sprintf("name = %q\nuuid = %q\nversion = %q\n", name, uuidOf(name), version)
}

func module(name, body string) string {
	return "module " + name + "\n" + body + "\nend\n"
}

// writePackage writes a package of version 0.1.0 into a folder under the root, and returns its path.
func (w *world) writePackage(folder, project, body string) string {
	name := filepath.Base(folder)
	w.write(files{folder + "/Project.toml": header(name, "0.1.0") + project, folder + "/src/" + name + ".jl": module(name, body)})
	return filepath.Join(w.root, folder)
}

func (w *world) write(content files) {
	testjulia.WriteFiles(w, w.root, content)
}

// release is a version of a registered package. It needs each of deps at that major version.
type release struct {
	name, version string
	deps          map[string]int
}

// publish adds releases to the registry, and returns the last one's tree. Each module has its version as V.
func (w *world) publish(releases ...release) (tree string) {
	for _, r := range releases {
		repo := w.repository(r.name)
		var names []string
		bounds := ""
		for name, major := range r.deps {
			names = append(names, name)
			bounds += fmt.Sprintf("%s = \"%d\"\n", name, major)
		}
		testjulia.WriteFiles(w, repo, files{
			"Project.toml":          header(r.name, r.version) + section("deps", names...) + "[compat]\n" + bounds,
			"src/" + r.name + ".jl": module(r.name, fmt.Sprintf("const V = %q", r.version)),
		})
		w.commit(repo)
		tree = w.git(repo, "rev-parse", "HEAD^{tree}")

		if w.registered[r.name+"/Package.toml"] == "" {
			w.registered["Registry.toml"] += fmt.Sprintf("%s = {name = %q, path = %[2]q}\n", uuidOf(r.name), r.name)
			w.registered[r.name+"/Package.toml"] = fmt.Sprintf("name = %q\nuuid = %q\nrepo = %q\n", r.name, uuidOf(r.name), filepath.ToSlash(repo))
		}
		title := fmt.Sprintf("%q", r.version)
		w.registered[r.name+"/Versions.toml"] += fmt.Sprintf("[%s]\ngit-tree-sha1 = %q\n", title, tree)
		w.registered[r.name+"/Deps.toml"] += section(title, names...)
		w.registered[r.name+"/Compat.toml"] += "[" + title + "]\n" + bounds
	}
	testjulia.WriteFiles(w, w.registry, w.registered)
	testjulia.WriteFiles(w, w.registry, files{
		"Registry.toml": fmt.Sprintf("name = \"Local\"\nuuid = %q\nrepo = \"\"\n[packages]\n%s", uuidOf("Local"), w.registered["Registry.toml"]),
	})
	return tree
}

func (w *world) repository(name string) string {
	return filepath.Join(filepath.Dir(w.depot), "repositories", name)
}

func (w *world) commit(repo string) {
	w.git(repo, "init", "--initial-branch=main")
	w.git(repo, "add", ".")
	w.git(repo, "commit", "--message", "Release")
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) git(dir string, args ...string) string {
	w.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	return w.run(cmd)
}

func (w *world) run(cmd *exec.Cmd) string {
	w.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		w.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// withPrecompilation uses flags whose precompile caches differ from the default ones.
func (w *world) withPrecompilation() {
	w.flags = []string{"--depwarn=yes", "--check-bounds=yes"}
}

func (w *world) request(dir string) Request {
	w.output.Reset()
	return Request{Julia: w.julia, PackageDir: dir, JuliaFlags: w.flags, CacheDir: w.cache, Output: &w.output}
}

func (w *world) prepare(request Request) *Sandbox {
	w.Helper()
	sandbox, err := Prepare(w.Context(), request)
	if err != nil {
		w.Fatalf("%v\n%s", err, &w.output)
	}
	w.Cleanup(func() { sandbox.Close() })
	return sandbox
}

// eval runs code as a worker would, and returns what it prints.
func (w *world) eval(sandbox *Sandbox, code string) string {
	w.Helper()
	cmd := w.julia.Command(append([]string{"--project=" + sandbox.Dir, "-e", code}, w.flags...)...)
	cmd.Env = append(cmd.Env, "JULIA_LOAD_PATH="+strings.Join([]string{"@", sandbox.Dir, "@stdlib"}, string(os.PathListSeparator)))
	return w.run(cmd)
}

// pkgTest has Pkg.test run code, called from the project in active, and returns what it prints. It changes the checkout.
func (w *world) pkgTest(active, dir, code string) string {
	w.Helper()
	const mark = "<answer>"
	testjulia.WriteFiles(w, dir, files{"test/runtests.jl": fmt.Sprintf("print(%q); %s; print(%[1]q)", mark, code)})
	options := ""
	if w.julia.AtLeast(1, 3) {
		options = "; julia_args=`" + strings.Join(w.flags, " ") + "`"
	}
	cmd := w.julia.Command("-O0", "--project="+active, "-e", fmt.Sprintf("import Pkg; Pkg.test(%q%s)", filepath.Base(dir), options))
	cmd.Env = append(cmd.Env, "JULIA_PKG_PRECOMPILE_AUTO=0")
	output, err := cmd.CombinedOutput()
	parts := strings.Split(string(output), mark)
	if err != nil || len(parts) != 3 {
		w.Fatalf("Pkg.test: %v\n%s", err, output)
	}
	lines := strings.Split(strings.TrimSpace(parts[1]), "\n")
	return lines[len(lines)-1]
}

func (w *world) expect(what, got, want string) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %q, want %q\n%s", what, got, want, &w.output)
	}
}
