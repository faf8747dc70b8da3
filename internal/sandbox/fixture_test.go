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

// fixture is a depot, a cache and a folder for checkouts. Pkg is not offline there, so that it installs and
// chooses among all versions; its only registry is a plain folder whose packages are local repositories.
type fixture struct {
	*testing.T
	julia                        *install.Julia
	root, depot, cache, registry string
	registered                   files
	// flags are the workers'. Precompiling takes longer than all else, so they turn it off until withPrecompilation.
	flags []string
	// output is that of the last prepare.
	output bytes.Buffer
}

func newFixture(t *testing.T, version string) *fixture {
	t.Helper()
	base := t.TempDir()
	f := &fixture{
		T: t, registered: files{}, flags: []string{"--depwarn=yes", "--compiled-modules=no"},
		root: filepath.Join(base, "my pkg", "é#1"), depot: filepath.Join(base, "depot"), cache: filepath.Join(base, "cache"),
	}
	f.registry = filepath.Join(f.depot, "registries", "Local")
	f.julia = testjulia.Julia(t, version, f.depot)
	f.julia.Env = install.Unsetenv(f.julia.Env, "JULIA_PKG_OFFLINE")
	return f
}

func onJulias(t *testing.T, versions []string, test func(*fixture)) {
	t.Parallel()
	for _, version := range versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, version))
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
	case "TestItemRunner":
		return "f8b46487-2199-4994-9208-9a1283c18c0a"
	case "ReTestItems":
		return "817f1d60-ba6b-4fd5-9520-3cf149f6a823"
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
func (f *fixture) writePackage(folder, project, body string) string {
	name := filepath.Base(folder)
	f.write(files{folder + "/Project.toml": header(name, "0.1.0") + project, folder + "/src/" + name + ".jl": module(name, body)})
	return filepath.Join(f.root, folder)
}

func (f *fixture) write(content files) {
	testjulia.WriteFiles(f, f.root, content)
}

// release is a version of a registered package. It needs each of deps at that major version.
type release struct {
	name, version string
	deps          map[string]int
}

// publish adds releases to the registry, and returns the last one's tree. Each module has its version as V.
func (f *fixture) publish(releases ...release) (tree string) {
	for _, r := range releases {
		repo := f.repository(r.name)
		var names []string
		bounds := ""
		for name, major := range r.deps {
			names = append(names, name)
			bounds += fmt.Sprintf("%s = \"%d\"\n", name, major)
		}
		testjulia.WriteFiles(f, repo, files{
			"Project.toml":          header(r.name, r.version) + section("deps", names...) + "[compat]\n" + bounds,
			"src/" + r.name + ".jl": module(r.name, fmt.Sprintf("const V = %q", r.version)),
		})
		f.commit(repo)
		tree = f.git(repo, "rev-parse", "HEAD^{tree}")

		if f.registered[r.name+"/Package.toml"] == "" {
			f.registered["Registry.toml"] += fmt.Sprintf("%s = {name = %q, path = %[2]q}\n", uuidOf(r.name), r.name)
			f.registered[r.name+"/Package.toml"] = fmt.Sprintf("name = %q\nuuid = %q\nrepo = %q\n", r.name, uuidOf(r.name), filepath.ToSlash(repo))
		}
		title := fmt.Sprintf("%q", r.version)
		f.registered[r.name+"/Versions.toml"] += fmt.Sprintf("[%s]\ngit-tree-sha1 = %q\n", title, tree)
		// A range has no build number.
		title = fmt.Sprintf("%q", strings.Split(r.version, "+")[0])
		f.registered[r.name+"/Deps.toml"] += section(title, names...)
		f.registered[r.name+"/Compat.toml"] += "[" + title + "]\n" + bounds
	}
	testjulia.WriteFiles(f, f.registry, f.registered)
	testjulia.WriteFiles(f, f.registry, files{
		"Registry.toml": fmt.Sprintf("name = \"Local\"\nuuid = %q\nrepo = \"\"\n[packages]\n%s", uuidOf("Local"), f.registered["Registry.toml"]),
	})
	return tree
}

// yank withdraws the release of name that was published last.
func (f *fixture) yank(name string) {
	f.registered[name+"/Versions.toml"] += "yanked = true\n"
	f.publish()
}

// needJulia2 makes the release of name that was published last unfit for any Julia that the tests have.
func (f *fixture) needJulia2(name string) {
	f.registered[name+"/Compat.toml"] += "julia = \"2\"\n"
	f.publish()
}

func (f *fixture) goOffline() {
	f.julia.Env = append(f.julia.Env, "JULIA_PKG_OFFLINE=true")
}

// versions lists the registered packages in the sandbox.
func (f *fixture) versions(sandbox *Sandbox) string {
	file, err := readManifest(filepath.Join(sandbox.Dir, "Manifest.toml"))
	f.must(err)
	var listed []string
	for _, entry := range file.entries.sorted() {
		if entry.Path == "" {
			listed = append(listed, entry.name+" "+entry.Version)
		}
	}
	return strings.Join(listed, ", ")
}

// installed counts the versions of a package in the depot.
func (f *fixture) installed(name string) string {
	return fmt.Sprint(len(entriesOf([]string{filepath.Join(f.depot, "packages", name)})))
}

func (f *fixture) repository(name string) string {
	return filepath.Join(filepath.Dir(f.depot), "repositories", name)
}

func (f *fixture) commit(repo string) {
	f.git(repo, "init", "--initial-branch=main")
	f.git(repo, "add", ".")
	f.git(repo, "commit", "--message", "Release")
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) git(dir string, args ...string) string {
	f.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	return f.run(cmd)
}

func (f *fixture) run(cmd *exec.Cmd) string {
	f.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		f.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// withPrecompilation uses flags whose precompile caches differ from the default ones.
func (f *fixture) withPrecompilation() {
	f.flags = []string{"--depwarn=yes", "--check-bounds=yes"}
}

func (f *fixture) request(dir string) Request {
	f.output.Reset()
	return Request{Julia: f.julia, PackageDir: dir, JuliaFlags: f.flags, CacheDir: f.cache, Output: &f.output}
}

func (f *fixture) prepare(request Request) *Sandbox {
	f.Helper()
	sandbox, err := Prepare(f.Context(), request)
	if err != nil {
		f.Fatalf("%v\n%s", err, &f.output)
	}
	f.Cleanup(func() { sandbox.Close() })
	return sandbox
}

// eval runs code as a worker would, and returns what it prints.
func (f *fixture) eval(sandbox *Sandbox, code string) string {
	f.Helper()
	cmd := f.julia.Command(append([]string{"--project=" + sandbox.Dir, "-e", code}, f.flags...)...)
	cmd.Env = append(cmd.Env, "JULIA_LOAD_PATH="+strings.Join([]string{"@", sandbox.Dir, "@stdlib"}, string(os.PathListSeparator)))
	return f.run(cmd)
}

// pkgTest has Pkg.test run code, called from the project in active, and returns what it prints. It changes the checkout.
func (f *fixture) pkgTest(active, dir, code string) string {
	f.Helper()
	const mark = "<answer>"
	testjulia.WriteFiles(f, dir, files{"test/runtests.jl": fmt.Sprintf("print(%q); %s; print(%[1]q)", mark, code)})
	options := ""
	if f.julia.AtLeast(1, 3) {
		options = "; julia_args=`" + strings.Join(f.flags, " ") + "`"
	}
	cmd := f.julia.Command("-O0", "--project="+active, "-e", fmt.Sprintf("import Pkg; Pkg.test(%q%s)", filepath.Base(dir), options))
	cmd.Env = append(cmd.Env, "JULIA_PKG_PRECOMPILE_AUTO=0")
	output, err := cmd.CombinedOutput()
	parts := strings.Split(string(output), mark)
	if err != nil || len(parts) != 3 {
		f.Fatalf("Pkg.test: %v\n%s", err, output)
	}
	lines := strings.Split(strings.TrimSpace(parts[1]), "\n")
	return lines[len(lines)-1]
}

func (f *fixture) expect(what, got, want string) {
	f.Helper()
	if got != want {
		f.Errorf("%s: got %q, want %q\n%s", what, got, want, &f.output)
	}
}
