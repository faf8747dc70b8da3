package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// juliaupConfig is the part of juliaup.json that decides which Julia its launcher starts.
type juliaupConfig struct {
	Default           string
	InstalledChannels map[string]any
	Overrides         []struct{ Path, Channel string }
	Settings          struct{ ManifestVersionDetect bool }
}

// readJuliaupConfig gives an empty one if there is no juliaup. A damaged file is left for the launcher to report.
func readJuliaupConfig(env []string) juliaupConfig {
	depot := strings.TrimSpace(Getenv(env, "JULIAUP_DEPOT_PATH"))
	if depot == "" {
		home, _ := os.UserHomeDir()
		depot = filepath.Join(home, ".julia")
	}
	var config juliaupConfig
	if text, err := os.ReadFile(filepath.Join(depot, "juliaup", "juliaup.json")); err == nil {
		_ = json.Unmarshal(text, &config)
	}
	return config
}

// pinChannel sets JULIAUP_CHANNEL to the channel that `julia` would start in the working folder.
// The launcher could otherwise choose by folder or by manifest, and so differently for the build, the resolver and the workers.
func (c juliaupConfig) pinChannel(env []string) []string {
	if Getenv(env, "JULIAUP_CHANNEL") != "" || len(c.Overrides) == 0 && !c.Settings.ManifestVersionDetect {
		return env
	}
	return append(slices.Clone(env), "JULIAUP_CHANNEL="+c.channelHere())
}

// channelHere is the override of the nearest folder from the working one upwards, or the default.
func (c juliaupConfig) channelHere() string {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	for ; ; dir = filepath.Dir(dir) {
		// Files are compared, not names, because on Windows juliaup stores them with \\?\ in front.
		here, _ := os.Stat(dir)
		for _, override := range c.Overrides {
			if there, err := os.Stat(override.Path); err == nil && os.SameFile(here, there) {
				return override.Channel
			}
		}
		if dir == filepath.Dir(dir) {
			return c.Default
		}
	}
}
