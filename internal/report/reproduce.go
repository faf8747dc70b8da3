package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/jlci/jlci/internal/result"
)

var (
	bareWord    = regexp.MustCompile(`^[\w./][\w./+-]*$`)
	channelName = regexp.MustCompile(`^\w[\w.-]*(~x86)?$`)
)

// reproduce is the command that runs one item, or the whole script at place, from the repository root, or "" if there is none.
// Nothing in it is special to a shell: a name from a pull request cannot run anything when it is pasted.
func reproduce(item *result.Item, place Place, channel string) string {
	path := place.Path
	if !place.InRepository || !strings.HasSuffix(path, ".jl") || strings.ContainsFunc(path, unquotable) {
		return ""
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if !bareWord.MatchString(path) {
		path = "'" + path + "'"
	}
	command := "jlci run " + path
	if item.Kind != result.TestSet {
		command += " --name '^" + namePattern(item.Name) + "$'"
	}
	if channelName.MatchString(channel) {
		command += " --juliaup-channel " + channel
	}
	return command
}

// unquotable is what cannot stand between single quotes in every one of sh, fish and PowerShell, or cannot be seen.
func unquotable(r rune) bool {
	return strings.ContainsRune(`'"\‘’‚‛`, r) || !unicode.IsPrint(r)
}

func namePattern(name string) string {
	var pattern strings.Builder
	for _, r := range name {
		if unquotable(r) {
			fmt.Fprintf(&pattern, `\x{%x}`, r)
		} else {
			pattern.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return pattern.String()
}

// channel is the juliaup channel on which to see a failure, or "" if it fails on every Julia that ran it.
func (v *view) channel(failed, ran legSet) string {
	versions := map[string]bool{}
	newest, all32Bit, any64BitRan := "", true, false
	for i, leg := range v.legs {
		if failed.has(i) {
			versions[leg.series], newest = true, leg.series
			all32Bit = all32Bit && leg.Arch == "x86"
		}
	}
	everyVersion := true
	for i, leg := range v.legs {
		if ran.has(i) {
			everyVersion = everyVersion && versions[leg.series]
			any64BitRan = any64BitRan || leg.Arch != "x86"
		}
	}
	switch {
	case all32Bit && any64BitRan:
		return newest + "~x86"
	case everyVersion:
		return ""
	}
	return newest
}
