package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/github/actions"
)

// runFlags gives the flag of jlci run for each input that is passed on as it is.
var runFlags = map[string]string{
	"activation-timeout": "activation-timeout",
	"check-bounds":       "check-bounds",
	"coverage-lcov-path": "coverage-lcov",
	"env":                "env-json",
	"filter":             "filter",
	"julia-cmd":          "julia-cmd",
	"juliaup-channel":    "juliaup-channel",
	"junit-path":         "junit-xml",
	"log-dir":            "log-dir",
	"max-workers":        "max-workers",
	"memory-threshold":   "memory-threshold",
	"output-mode":        "output",
	"profile-name":       "profile-name",
	"results-path":       "results-json",
	"retries":            "retries",
	"schedule":           "schedule",
	"shard":              "shard",
	"test-log-level":     "log-level",
	"testitem-timeout":   "timeout",
	"threads":            "threads",
}

// runSwitches are the inputs that turn on the flag of the same name.
var runSwitches = []string{"allow-empty", "allow-failure", "coverage", "gc-between-testitems"}

// runArguments is the command line for the inputs of run-testitems. No value can be taken for a flag.
func runArguments(values inputs.Values, github actions.Context) []string {
	args := []string{"run", "--progress=log"}
	for _, name := range slices.Sorted(maps.Keys(runFlags)) {
		if value := values.String(name); value != "" {
			args = append(args, "--"+runFlags[name]+"="+value)
		}
	}
	for _, name := range runSwitches {
		if values.Bool(name) {
			args = append(args, "--"+name)
		}
	}
	if timings := values.String("timings-path"); timings != "" && values.String("shard") != "" {
		args = append(args, "--timings="+timings)
	}
	if forceLatest := values.String("force-latest-compatible-version"); forceLatest == "true" || forceLatest == "auto" && widensCompat(github.Branch) {
		args = append(args, "--force-latest-compatible-version")
	}
	if github.Debug {
		args = append(args, "--debug")
	}
	return append(args, "--", values.String("test-path"))
}

// widensCompat recognizes the branch of a bot that admits a new version of a dependency, which must then be the one tested.
func widensCompat(branch string) bool {
	return strings.HasPrefix(branch, "compathelper/") || strings.HasPrefix(branch, "dependabot/julia")
}
