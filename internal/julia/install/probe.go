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

// The marker sets the answer apart from whatever a launcher prints.
const (
	probeMarker = "\x00jlci\x00"
	probeScript = `for fact in Any["", "jlci", VERSION, Sys.KERNEL, Sys.ARCH, Sys.BINDIR, Base.GIT_VERSION_INFO.commit, DEPOT_PATH...]; print(fact); print('\0'); end`
)

var (
	osNames   = map[string]string{"NT": "windows", "Windows": "windows", "Darwin": "macos"}
	archNames = map[string]string{"x86_64": "x64", "i686": "x86", "i386": "x86", "arm64": "aarch64"}
)

// Probe finds command on PATH and asks it what it is. The answer is kept in cacheDir unless command
// is a launcher, which may start another Julia next time.
func Probe(ctx context.Context, command string, env []string, cacheDir string) (*Julia, error) {
	path, err := exec.LookPath(command)
	if err != nil {
		return nil, fmt.Errorf("no Julia: %w; install Julia, or name it with --julia-cmd", err)
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	julia := &Julia{Path: path, Env: env}
	binary, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	stamp, err := fileStamp(binary)
	if err != nil {
		return nil, err
	}
	cacheFile := filepath.Join(cacheDir, "julias", fmt.Sprintf("%x.json", sha256.Sum256([]byte(stamp+depotVariables(env)))))
	if cached, err := os.ReadFile(cacheFile); err == nil && json.Unmarshal(cached, julia) == nil && julia.Version != nil {
		return julia, nil
	}
	if err := julia.ask(ctx); err != nil {
		return nil, err
	}
	// A development build can change while its small executable stays the same.
	if home, _ := filepath.EvalSymlinks(julia.Home); home == filepath.Dir(binary) && julia.Version.Prerelease() == "" {
		answer, err := json.Marshal(julia)
		if err != nil {
			return nil, err
		}
		if err := textfile.WriteBytes(cacheFile, answer); err != nil {
			return nil, fmt.Errorf("cannot write to the cache, which JLCI_CACHE_DIR can move: %w", err)
		}
	}
	return julia, nil
}

func (j *Julia) ask(ctx context.Context) error {
	var stdout, stderr bytes.Buffer
	cmd := j.Command("--compile=min", "-O0", "-e", probeScript)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := proc.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s did not start: %w\n%s", j.Path, err, bytes.TrimSpace(stderr.Bytes()))
	}
	_, answer, _ := strings.Cut(stdout.String(), probeMarker)
	facts := strings.Split(answer, "\x00")
	if len(facts) < 6 {
		return fmt.Errorf("%s is not Julia 1.0 or later: it did not say its version", j.Path)
	}
	version, err := semver.NewVersion(facts[0])
	if err != nil || version.Major() < 1 {
		return fmt.Errorf("%s is not Julia 1.0 or later: its version is %q", j.Path, facts[0])
	}
	j.Version, j.OS, j.Arch, j.Home = version, named(osNames, facts[1]), named(archNames, facts[2]), facts[3]
	j.Build = strings.Join(facts[:5], " ")
	j.Depots = facts[5 : len(facts)-1]
	return nil
}

func named(names map[string]string, juliaName string) string {
	if name, ok := names[juliaName]; ok {
		return name
	}
	return strings.ToLower(juliaName)
}

func fileStamp(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano()), nil
}

// depotVariables are the parts of env that DEPOT_PATH is made from.
func depotVariables(env []string) string {
	return fmt.Sprintln(Getenv(env, "JULIA_DEPOT_PATH"), Getenv(env, "HOME"), Getenv(env, "USERPROFILE"))
}
