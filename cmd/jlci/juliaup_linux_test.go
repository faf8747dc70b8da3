package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// juliaup is the real juliaup with a depot of its own. Its channels old and new are Julia 1.10 and 1.12, and new is the default.
type juliaup struct {
	t          *testing.T
	bin, depot string
}

func newJuliaup(t *testing.T) *juliaup {
	t.Helper()
	j := &juliaup{t: t, bin: filepath.Dir(testjulia.Tool(t, "juliaup", "juliaup")), depot: t.TempDir()}
	j.do("config", "versionsdbupdateinterval", "0")
	j.do("link", "old", testjulia.Path(t, "1.10"))
	j.do("link", "new", testjulia.Path(t, "1.12"))
	j.do("default", "new")
	return j
}

// confine gives cmd this juliaup, and a network namespace of its own because juliaup looks for updates.
func (j *juliaup) confine(cmd *exec.Cmd) {
	prefix := []string{"--net"}
	if os.Geteuid() != 0 {
		prefix = append(prefix, "--map-root-user")
	}
	unshare := exec.Command("unshare", slices.Concat(prefix, []string{cmd.Path}, cmd.Args[1:])...)
	cmd.Path, cmd.Args, cmd.Err = unshare.Path, unshare.Args, unshare.Err
	cmd.Env = append(cmd.Env, "PATH="+j.bin+":"+os.Getenv("PATH"), "JULIAUP_DEPOT_PATH="+j.depot, "JULIAUP_SERVER=http://127.0.0.1:1")
}

func (j *juliaup) do(args ...string) {
	j.t.Helper()
	cmd := exec.Command(filepath.Join(j.bin, "juliaup"), args...)
	j.confine(cmd)
	if output, err := cmd.CombinedOutput(); err != nil {
		j.t.Fatalf("juliaup %q: %v\n%s", args, err, output)
	}
}

func (j *juliaup) relink(channel string, command ...string) {
	j.t.Helper()
	j.do("remove", channel)
	j.do(append([]string{"link", channel}, command...)...)
}

// prepare makes a run on which julia is juliaup's launcher.
func (j *juliaup) prepare(path string, flags ...string) *run {
	j.t.Helper()
	r := prepare(j.t, "", path, flags...)
	j.confine(r.cmd)
	return r
}

// versionPackage has one item, which prints the Julia that runs it.
func versionPackage(t *testing.T) string {
	t.Helper()
	return newPackage(t, t.TempDir(), map[string]string{"test/a.jl": "@testitem \"version\" begin\n    print(\"ran on $VERSION in $(Sys.BINDIR)\")\nend\n"})
}

// passesOn checks that a run of versionPackage has a leg for each minor version, and that each item ran on its leg's Julia.
func (r *run) passesOn(versions ...string) *run {
	r.Helper()
	r.exits(0)
	if len(r.results.Legs) != len(versions) || len(r.results.Items) != 1 || len(r.results.Items[0].Profiles) != len(versions) {
		r.Fatalf("want one item on %v:\n%s", versions, asJSON(r.results))
	}
	for i, leg := range r.results.Legs {
		if !strings.HasPrefix(leg.JuliaVersion, versions[i]+".") {
			r.Errorf("leg %d is Julia %s, want %s", i, leg.JuliaVersion, versions[i])
		}
		r.contains(text(r.results.Items[0].Profiles[i].Output), "ran on "+leg.JuliaVersion)
	}
	return r
}

func TestJuliaupChannels(t *testing.T) {
	t.Parallel()
	j, pkg := newJuliaup(t), versionPackage(t)
	j.prepare(pkg).passesOn("1.12")
	j.prepare(pkg, "--juliaup-channel=old").passesOn("1.10")
	j.prepare(pkg, "--env=JULIAUP_CHANNEL=old").passesOn("1.10")
	j.prepare(pkg, "--env=JULIAUP_CHANNEL=old", "--juliaup-channel=new").passesOn("1.12")
	j.prepare(pkg, "--juliaup-channel=old", "--juliaup-channel=new").passesOn("1.10", "1.12")
}

func TestJuliaupChannelsThatCannotBeTested(t *testing.T) {
	t.Parallel()
	j, pkg := newJuliaup(t), versionPackage(t)
	j.do("link", "same", "+new")
	gone := filepath.Join(t.TempDir(), "julia")
	if err := os.Symlink(testjulia.Path(t, "1.10"), gone); err != nil {
		t.Fatal(err)
	}
	j.do("link", "gone", gone)
	if err := os.Remove(gone); err != nil {
		t.Fatal(err)
	}
	for channel, says := range map[string][]string{
		"nonsense": {"juliaup channel nonsense", "Invalid Juliaup channel"},
		"1.9":      {"juliaup channel 1.9", "juliaup add 1.9"},
		"gone":     {"juliaup channel gone", "did not start"},
		"same":     {"two of the Julias given are the same"},
	} {
		r := j.prepare(pkg, "--juliaup-channel=new", "--juliaup-channel="+channel).exits(2)
		r.contains(r.output.String(), says...)
		r.lacks(asJSON(r.results.Items), string(result.Passed))
	}
}

func TestJuliaupChannelRelinkedBetweenRuns(t *testing.T) {
	t.Parallel()
	j, pkg, julia := newJuliaup(t), versionPackage(t), testjulia.Path(t, "1.10")
	j.do("link", "mine", testjulia.Path(t, "1.12"))
	j.prepare(pkg, "--juliaup-channel=mine").passesOn("1.12")
	j.relink("mine", julia)
	j.prepare(pkg, "--juliaup-channel=mine").passesOn("1.10")

	// Another installation of the same version, made of links.
	other := t.TempDir()
	if err := os.Mkdir(filepath.Join(other, "bin"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"bin/julia", "etc", "lib", "libexec", "share"} {
		if err := os.Symlink(filepath.Join(julia, "..", "..", name), filepath.Join(other, name)); err != nil {
			t.Fatal(err)
		}
	}
	j.relink("mine", julia, "--", "--home="+filepath.Join(other, "bin"))
	r := j.prepare(pkg, "--juliaup-channel=mine").passesOn("1.10")
	r.contains(text(r.item("version", result.Passed).Output), other)
}

// juliaup chooses by the working folder, and jlci starts Julia in several. All must get what julia is where jlci was started.
func TestJuliaupOverrides(t *testing.T) {
	t.Parallel()
	j, pkg, elsewhere := newJuliaup(t), versionPackage(t), t.TempDir()
	j.do("override", "set", "--path", elsewhere, "old")
	from := func(dir string, flags ...string) *run {
		r := j.prepare(pkg, flags...)
		r.cmd.Dir = dir
		return r
	}
	from(elsewhere).passesOn("1.10")
	from(elsewhere, "--juliaup-channel=new").passesOn("1.12")
	j.do("override", "set", "--path", pkg, "old")
	j.do("override", "set", "--path", filepath.Join(pkg, "test"), "new")
	from(filepath.Join(pkg, "src")).passesOn("1.10")
	from(filepath.Join(pkg, "test")).passesOn("1.12")
	j.do("override", "unset", "--path", filepath.Join(pkg, "test"))
	from(t.TempDir()).passesOn("1.12")
}

// With this setting, juliaup wants a channel named after the version in the manifest of the test environment.
func TestJuliaupThatChoosesByManifest(t *testing.T) {
	t.Parallel()
	j := newJuliaup(t)
	j.do("config", "manifestversiondetect", "true")
	pkg, uuid := versionPackage(t), "7d1c0a52-64be-4f0e-8a37-91c5e2b6d403"
	testjulia.WriteFiles(t, pkg, map[string]string{
		"Project.toml":   project(t, "P") + "[deps]\nQ = \"" + uuid + "\"\n[sources]\nQ = {path = \"Q\"}\n",
		"Q/Project.toml": "name = \"Q\"\nuuid = \"" + uuid + "\"\nversion = \"0.1.0\"\n",
		"Q/src/Q.jl":     "module Q end\n",
		"deps/build.jl":  "import Q\n",
	})
	j.prepare(pkg).passesOn("1.12")
}

func TestTimeoutBehindJuliaup(t *testing.T) {
	t.Parallel()
	r := newJuliaup(t).prepare(fault("stuck"), "--juliaup-channel=new").exits(1)
	r.contains(asJSON(r.item("spins", result.Timeout).Messages[0].StackFrames), "stuck.jl")
	r.item("waits", result.Timeout)
	r.leftNothing("julia", "child", "detached")
}

func TestKilledRunBehindJuliaup(t *testing.T) {
	t.Parallel()
	pkg := newPackage(t, t.TempDir(), map[string]string{"test/a.jl": `@testitem "hangs" begin
    cd(ENV["SCRATCH"])
    write("detached.pid", string(getpid(run(detach(Cmd(["sleep", "600"])); wait=false))))
    write("draft", string(getpid()))
    mv("draft", "julia.pid")
    while true end
end
`})
	r := newJuliaup(t).prepare(pkg, "--juliaup-channel=new").start()
	r.waitUntilStuck()
	if err := r.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	r.exits(-1).leftNothing("julia", "detached")
}
