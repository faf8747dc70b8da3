package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/jlci/jlci/internal/command"
)

// scripts/release links these into a release build.
var (
	releaseVersion string // such as v1.2.3
	releaseUses    string // such as OWNER/jlci@v1
)

type versionFlag bool

// BeforeReset answers before the rest of the command line is checked.
func (versionFlag) BeforeReset(app *kong.Kong) error {
	build, _ := debug.ReadBuildInfo()
	_, err := fmt.Fprintln(app.Stdout, describeVersion(releaseVersion, build))
	app.Exit(command.ExitPassed)
	return err
}

// describeVersion falls back on what Go recorded, which it derives from git's tags.
func describeVersion(release string, build *debug.BuildInfo) string {
	build = cmp.Or(build, &debug.BuildInfo{})
	text := "jlci " + cmp.Or(release, build.Main.Version, "(devel)")
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			text += " (" + setting.Value + ")"
		}
	}
	return text
}
