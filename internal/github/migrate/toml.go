package migrate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
)

// The text of the settings file.

var bareKey = regexp.MustCompile(`^[\w-]+$`)

// settingsText is empty if the workflow's inputs say it all.
func settingsText(variants []*variant) string {
	base, tables := []string{"plain = false"}, ""
	for _, v := range variants {
		if v.isPlain {
			base = v.legLines()
		} else {
			tables += "\n" + table("jlci.variants."+v.Name, append(optionLines(v.settings), v.legLines()...))
		}
	}
	if len(base) == 0 && tables == "" {
		return ""
	}
	return table("jlci", base) + tables
}

func table(name string, lines []string) string {
	return strings.Join(append([]string{"[" + name + "]"}, lines...), "\n") + "\n"
}

// optionLines takes settings under the keys of oldLeg's.
func optionLines(settings map[string]string) (lines []string) {
	var variables []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		switch value := settings[key]; key {
		case "test_args":
			lines = append(lines, "test-args = "+tomlList(wordsOf(value)))
		case juliaArgsKey:
			lines = append(lines, key+" = "+tomlList(wordsOf(value)))
		case "allow_reresolve":
			lines = append(lines, "no-reresolve = true")
		case forceLatest:
			lines = append(lines, "force-latest-compatible-version = true")
		default:
			if name, isVariable := strings.CutPrefix(key, variablePrefix); isVariable {
				variables = append(variables, tomlKey(name)+" = "+tomlString(value))
			} else {
				lines = append(lines, strings.ReplaceAll(key, "_", "-")+" = "+tomlString(value))
			}
		}
	}
	if len(variables) > 0 {
		lines = append(lines, "env = {"+strings.Join(variables, ", ")+"}")
	}
	return lines
}

func (v *variant) legLines() (lines []string) {
	add := func(key string, texts []string) {
		if len(texts) > 0 {
			lines = append(lines, key+" = "+tomlList(texts))
		}
	}
	add("versions", v.Versions)
	add("legs", v.Legs)
	if slices.Contains(v.AllowFailure, "*") {
		lines = append(lines, "allow-failure = true")
	} else {
		add("allow-failure", v.AllowFailure)
	}
	if v.TimeoutMinutes > 0 {
		lines = append(lines, "timeout-minutes = "+strconv.Itoa(v.TimeoutMinutes))
	}
	return lines
}

// wordsOf splits a text as the input test_args does.
func wordsOf(text string) []string {
	return inputs.Values{"test_args": text}.Words("test_args")
}

func tomlList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = tomlString(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func tomlKey(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return tomlString(name)
}

// tomlString does not use strconv.Quote, some of whose escapes TOML lacks.
func tomlString(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r == '\n':
			quoted.WriteString(`\n`)
		case r <= 0xFFFF && !strconv.IsPrint(r):
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
