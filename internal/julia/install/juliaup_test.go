package install

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// The tests on the real juliaup run on Linux only, and Windows spells its folders differently.
func TestTheChannelIsPinnedOnlyIfJuliaupCouldChangeIt(t *testing.T) {
	depot := t.TempDir()
	folder := filepath.Join(depot, "juliaup")
	if err := os.Mkdir(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	override := func(path, channel string) string {
		if runtime.GOOS == "windows" {
			path = `\\?\` + path
		}
		return fmt.Sprintf(`{"Path": %q, "Channel": %q}`, path, channel)
	}
	for fields, want := range map[string]string{
		`"Overrides": []`: "",
		`"Overrides": [`:  "",
		`"Settings": {"ManifestVersionDetect": true}`:                                   "release",
		`"Overrides": [` + override(folder+"-deleted", "lts") + `]`:                     "release",
		`"Overrides": [` + override(t.TempDir(), "lts") + `]`:                           "release",
		`"Overrides": [` + override(depot, "lts") + `]`:                                 "lts",
		`"Overrides": [` + override(depot, "lts") + "," + override(folder, "1.6") + `]`: "1.6",
	} {
		if err := os.WriteFile("juliaup.json", []byte(`{"Default": "release", `+fields+`}`), 0o666); err != nil {
			t.Fatal(err)
		}
		env := []string{"JULIAUP_DEPOT_PATH=" + depot}
		if got := Getenv(readJuliaupConfig(env).pinChannel(env), "JULIAUP_CHANNEL"); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}
