package install

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/textfile"
)

// The marker separates the script's output from whatever a launcher prints.
const (
	probeMarker = "\x00jlci\x00"
	probeScript = `for fact in Any["", "jlci", VERSION, Sys.KERNEL, Sys.ARCH, Sys.BINDIR, Base.GIT_VERSION_INFO.commit, ` +
		`join(Any[id.uuid for id in keys(Base.loaded_modules) if id.uuid !== nothing], ' '), DEPOT_PATH...]; print(fact); print('\0'); end`
)

var (
	osNames   = map[string]string{"NT": "windows", "Windows": "windows", "Darwin": "macos"}
	archNames = map[string]string{"x86_64": "x64", "i686": "x86", "i386": "x86", "arm64": "aarch64"}
)

// Probe finds command on PATH and runs it to fill in a Julia, unless cacheDir has a valid answer.
func Probe(ctx context.Context, command string, env []string, cacheDir string) (*Julia, error) {
	path, err := exec.LookPath(command)
	if err != nil {
		return nil, fmt.Errorf("no Julia: %w; install Julia, or name it with --julia-cmd", err)
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	juliaup := readJuliaupConfig(env)
	env = juliaup.pinChannel(env)
	julia := &Julia{Path: path, Env: env}
	binary, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(binary)
	if err != nil {
		return nil, err
	}
	key := fmt.Appendln(nil, probeScript, binary, info.Size(), info.ModTime().UnixNano(), juliaup.Default, juliaup.InstalledChannels)
	for _, name := range []string{"JULIAUP_CHANNEL", "JULIA_DEPOT_PATH", "HOME", "USERPROFILE"} {
		key = fmt.Appendln(key, Getenv(env, name))
	}
	julia.cacheFile = filepath.Join(cacheDir, "julias", fmt.Sprintf("%x.json", sha256.Sum256(key)))
	if julia.loadCached(ctx, binary) {
		return julia, nil
	}
	if err := julia.runProbe(ctx); err != nil {
		return nil, err
	}
	// Two development builds can have the same version.
	if julia.Version.Prerelease() != "" {
		return julia, nil
	}
	answer, err := json.Marshal(julia)
	if err != nil {
		return nil, err
	}
	if err := textfile.WriteBytes(julia.cacheFile, answer); err != nil {
		return nil, CacheError(err)
	}
	return julia, nil
}

// loadCached fills in j from the cache, and reports whether that is still valid. A launcher may start another Julia
// each time, so it is run with --version, which is several times quicker than running any code.
func (j *Julia) loadCached(ctx context.Context, binary string) bool {
	cached, err := os.ReadFile(j.cacheFile)
	if err != nil || json.Unmarshal(cached, j) != nil || j.Version == nil {
		return false
	}
	home, err := filepath.EvalSymlinks(j.Home)
	if err != nil || home == filepath.Dir(binary) {
		return err == nil
	}
	var stdout bytes.Buffer
	cmd := j.Command("--version")
	cmd.Stdout = &stdout
	return proc.Run(ctx, cmd) == nil && strings.HasSuffix(strings.TrimSpace(stdout.String()), " "+j.Version.Original())
}

// CheckHome checks the Sys.BINDIR of a process that j started. It differs from Home if a launcher
// was switched to another build of the same version, which the next Probe then finds out about.
func (j *Julia) CheckHome(home string) error {
	if home == j.Home {
		return nil
	}
	_ = os.Remove(j.cacheFile)
	return fmt.Errorf("%s now starts the Julia in %s, not the one in %s; run jlci again", j.Path, home, j.Home)
}

func (j *Julia) runProbe(ctx context.Context) error {
	var stdout, stderr bytes.Buffer
	cmd := j.Command("--compile=min", "-O0", "-e", probeScript)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := proc.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s did not start: %w\n%s", j.Path, err, bytes.TrimSpace(stderr.Bytes()))
	}
	_, answer, _ := strings.Cut(stdout.String(), probeMarker)
	fields := strings.Split(answer, "\x00")
	if len(fields) < 7 {
		return fmt.Errorf("%s is not Julia 1.0 or later: it did not say its version", j.Path)
	}
	version, err := semver.NewVersion(fields[0])
	if err != nil || version.Major() < 1 {
		return fmt.Errorf("%s is not Julia 1.0 or later: its version is %q", j.Path, fields[0])
	}
	j.Version, j.OS, j.Arch, j.Home = version, legName(osNames, fields[1]), legName(archNames, fields[2]), fields[3]
	j.Build = strings.Join(fields[:5], " ")
	j.SystemImage, j.Depots = strings.Fields(fields[5]), fields[6:len(fields)-1]
	return nil
}

// legName translates Julia's name for a system or an architecture into that of result.Leg.
func legName(names map[string]string, juliaName string) string {
	if name, ok := names[juliaName]; ok {
		return name
	}
	return strings.ToLower(juliaName)
}
