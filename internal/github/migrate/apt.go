package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
)

var (
	betweenCommands = regexp.MustCompile(`&&|;|\n`)
	aptCommand      = regexp.MustCompile(`^(?:sudo )?(?:DEBIAN_FRONTEND=noninteractive )?apt(?:-get)? (.*)$`)
	aptOption       = regexp.MustCompile(`^(?:-[yq]+|--yes|--quiet|--no-install-recommends)$`)
)

// carrySystemPackages installs on every Linux leg what any old leg did.
func (m *migration) carrySystemPackages() {
	var all []string
	for _, leg := range m.legs {
		for _, s := range leg.steps() {
			if names, isPlain := aptPackages(leg.scriptOf(s)); isPlain {
				all, m.carried[s] = append(all, names...), true
			}
		}
	}
	slices.Sort(all)
	m.set("system-packages", strings.Join(slices.Compact(all), " "))
}

// aptPackages reads a script that does nothing but update apt's lists and install packages by name.
func aptPackages(script string) (names []string, isPlain bool) {
	for _, command := range betweenCommands.Split(strings.ReplaceAll(script, "\\\n", " "), -1) {
		if command = strings.Join(strings.Fields(command), " "); command == "" {
			continue
		}
		match := aptCommand.FindStringSubmatch(command)
		if match == nil {
			return nil, false
		}
		switch words := slices.DeleteFunc(strings.Fields(match[1]), aptOption.MatchString); {
		case len(words) > 1 && words[0] == "install":
			names = append(names, words[1:]...)
		case !slices.Equal(words, []string{"update"}):
			return nil, false
		}
		isPlain = true
	}
	return names, isPlain && inputs.Workflow.Check(map[string]string{"system-packages": strings.Join(names, " ")}) == nil
}
