//go:build unix

package install_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestALauncherIsFollowedToItsJulia(t *testing.T) {
	dir := t.TempDir()
	launcher, calls := filepath.Join(dir, "julia"), filepath.Join(dir, "calls")
	script := "#!/bin/sh\ncase \"$*\" in *--version*) ;; *) printf . >> \"$CALLS\" ;; esac\nexec \"$TARGET\" \"$@\"\n"
	if err := os.WriteFile(launcher, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	probe := func(version string, wantCalls int) *install.Julia {
		t.Helper()
		env := append(testjulia.Env(dir), "CALLS="+calls, "TARGET="+testjulia.Path(t, version))
		julia, err := install.Probe(t.Context(), launcher, env, dir)
		if err != nil {
			t.Fatal(err)
		}
		if made, _ := os.ReadFile(calls); len(made) != wantCalls || !strings.HasPrefix(julia.Version.String(), version+".") {
			t.Fatalf("Julia %s after %d full starts, want %s after %d", julia.Version, len(made), version, wantCalls)
		}
		return julia
	}
	probe("1.12", 1)
	probe("1.12", 1)
	julia := probe("1.10", 2)
	if julia.CheckHome(julia.Home) != nil || julia.CheckHome("/another/build") == nil {
		t.Error("CheckHome does not tell builds apart")
	}
	probe("1.10", 3)
}

func TestAProgramThatIsNotJulia(t *testing.T) {
	for program, want := range map[string]string{"true": "is not Julia", "false": "did not start", "absent-program": "no Julia"} {
		if _, err := install.Probe(t.Context(), program, nil, t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", program, err)
		}
	}
}
