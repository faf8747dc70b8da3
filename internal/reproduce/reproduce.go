// Package reproduce writes, from results alone, the command that shows a failure again in another checkout.
package reproduce

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/shell"
)

// Failure is a failed attempt at an item or a test set.
type Failure struct {
	Item *result.Item
	result.Attempt
	// Julia is the juliaup channel or the executable, as a flag. It may be empty.
	Julia string
}

// Commands are to be run in the repository's root. They are empty for another tool's test.
type Commands struct {
	// Alone runs only the test that failed. InOrder first runs the Earlier items of its process, and is Alone if there are none.
	Alone, InOrder string
	Earlier        int
	// Whole runs all of the script of a test set that failed in a part of it. It is empty for any other failure.
	Whole string
	// LeftOut counts the items that ran before it, and that InOrder does not name.
	LeftOut int
}

// maxSetName is below the length at which a name is shortened.
const maxSetName = 1000

var channelName = regexp.MustCompile(`^\w[\w.-]*(~x86)?$`)

// ChannelFlag is for Failure.Julia.
func ChannelFlag(channel string) string {
	if !channelName.MatchString(channel) {
		return ""
	}
	return "--juliaup-channel " + channel
}

// Channel is the juliaup channel of a leg's minor version and, if that is 32-bit, its architecture.
func Channel(leg result.Leg) string {
	parts := strings.Split(leg.JuliaVersion, ".")
	channel := strings.Join(parts[:min(len(parts), 2)], ".")
	switch _, prerelease, _ := strings.Cut(leg.JuliaVersion, "-"); {
	case strings.HasPrefix(prerelease, "DEV"):
		channel = "nightly"
	case prerelease != "":
		channel = leg.JuliaVersion
	}
	if leg.Arch == "x86" {
		channel += "~x86"
	}
	return channel
}

// Commands hold nothing that is special to a shell: a name from a pull request cannot run anything when it is pasted.
func (f Failure) Commands(roots *result.Roots) Commands {
	path, inRepository := roots.Relative(cmp.Or(f.Item.JobURI, f.Item.URI))
	circumstances := cmp.Or(f.Circumstances, &result.Circumstances{})
	if circumstances.Upstream != "" {
		path, circumstances = circumstances.Upstream, &result.Circumstances{Flags: circumstances.Flags, Part: circumstances.Part}
	} else if !inRepository || !strings.HasSuffix(path, ".jl") {
		return Commands{}
	}
	if !shell.IsVisible(path) {
		return Commands{}
	}
	words := []string{"jlci run", quotePath(path)}
	if f.Julia != "" {
		words = append(words, f.Julia)
	}
	if f.Seed != nil && !circumstances.IsRepeat() {
		words = append(words, fmt.Sprint("--seed=", *f.Seed))
	}
	for _, flag := range circumstances.Flags {
		if f.needs(flag) {
			words = append(words, shell.Portable.Quote(flag))
		}
	}
	var commands Commands
	if circumstances.Part != "" && f.Item.Job != "" {
		commands.Whole = strings.Join(words, " ")
	}
	if f.isSelectable() {
		words = slices.Insert(words, 2, "--name '^"+namePattern(f.Item.Name)+"$'")
	}
	commands.Alone = strings.Join(words, " ")
	earlier := circumstances.WithoutOwnRepeats(circumstances.RanAfter, f.Item.ID)
	for _, id := range earlier {
		// The items of one process belong to one package.
		fromItem, err := filepath.Rel(result.PathInID(f.Item.ID), result.PathInID(id))
		if place := filepath.ToSlash(filepath.Join(path, fromItem)) + "::" + result.NameInID(id); err == nil && shell.IsVisible(place) {
			words = append(words, shell.Portable.Quote("--after="+place))
			commands.Earlier++
		}
	}
	commands.InOrder, commands.LeftOut = strings.Join(words, " "), max(circumstances.Position-len(circumstances.RanAfter), 0)+len(earlier)-commands.Earlier
	return commands
}

// isSelectable is false for a script itself, and for a set whose name was masked or shortened in the results.
func (f Failure) isSelectable() bool {
	name := f.Item.Name
	return f.Item.Kind != result.TestSet || f.Item.Job != "" && name != "runtests.jl" && len(name) <= maxSetName && !strings.Contains(name, "***")
}

var recordedFlag = regexp.MustCompile(`^(--[a-z-]+)(?:=.*)?$`)

func (f Failure) needs(flag string) bool {
	match := recordedFlag.FindStringSubmatch(flag)
	if match == nil || !shell.IsVisible(flag) {
		return false
	}
	return !NamesJulia(flag) && (match[1] != "--timeout" || f.Status == result.Timeout)
}

// NamesJulia reports whether a recorded flag chose the Julia, which means little on another machine.
func NamesJulia(flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return slices.Contains([]string{"--julia-cmd", "--juliaup-channel"}, name)
}

func quotePath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return shell.Portable.Quote(path)
}

// namePattern can stand between single quotes in every shell.
func namePattern(name string) string {
	var pattern strings.Builder
	for _, r := range name {
		if strings.ContainsRune(`'"\‘’‚‛`, r) || !shell.IsVisible(string(r)) {
			fmt.Fprintf(&pattern, `\x{%x}`, r)
		} else {
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return pattern.String()
}
