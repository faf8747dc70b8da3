package inputs

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kind is the set of values that an option takes.
type Kind struct {
	// takes describes the values, to follow the word "takes".
	takes string
	// isSwitch marks true-or-false options, which the workflow types as boolean when they have a default.
	isSwitch bool
	// accepts judges a short value, which an error may quote.
	accepts func(string) bool
	// parse judges a document, and says what is wrong without quoting it.
	parse    func(string) error
	foldCase bool
}

func (k Kind) normalize(value string) string {
	value = strings.TrimSpace(value)
	if k.foldCase {
		return strings.ToLower(value)
	}
	return value
}

func (k Kind) check(name, value string) error {
	if !isSet(value) {
		return nil
	}
	if k.accepts != nil && !k.accepts(k.normalize(value)) {
		return fmt.Errorf("input %s is %q; it takes %s", name, value, k.takes)
	}
	if k.parse != nil {
		if err := k.parse(value); err != nil {
			return fmt.Errorf("input %s takes %s: %w", name, k.takes, err)
		}
	}
	return nil
}

var (
	text    = Kind{takes: "text"}
	path    = Kind{takes: "a path"}
	onOff   = Kind{takes: "true or false", isSwitch: true, foldCase: true, accepts: oneOf("true", "false").accepts}
	seconds = matching("seconds, or 0 or none for no limit", `none|\d{1,9}(\.\d+)?`).anyCase()
	threads = matching("a count, auto, or two of them with a comma", `(auto|[1-9]\d*)(,(auto|\d+))?`).anyCase()
	label   = matching("up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit", `[A-Za-z0-9][\w.-]{0,63}`)

	fraction = Kind{takes: "a fraction above 0, up to 1", accepts: func(value string) bool {
		number, err := strconv.ParseFloat(value, 64)
		return err == nil && number > 0 && number <= 1
	}}
	shardOfMany = Kind{takes: "K/N, with K from 1 to N", accepts: func(value string) bool {
		index, count, _ := strings.Cut(value, "/")
		n, err := strconv.Atoi(count)
		return err == nil && between(1, n).accepts(index)
	}}
	variables = Kind{takes: "a JSON object of variables", parse: func(value string) error {
		_, err := ParseEnv(value)
		return err
	}}
	runnerLabels = Kind{takes: "a JSON object from platform to runner label", parse: func(value string) error {
		_, err := parseLabels(value)
		return err
	}}
)

func (k Kind) anyCase() Kind {
	k.foldCase = true
	return k
}

func oneOf(words ...string) Kind {
	last := len(words) - 1
	return Kind{
		takes:    strings.Join(words[:last], ", ") + " or " + words[last],
		foldCase: true,
		accepts:  func(value string) bool { return slices.Contains(words, value) },
	}
}

func between(least, most int) Kind {
	return Kind{takes: fmt.Sprintf("a whole number from %d to %d", least, most), accepts: func(value string) bool {
		number, err := strconv.Atoi(value)
		return err == nil && number >= least && number <= most
	}}
}

// matching compiles its pattern on use, which keeps it out of the start-up of every other command.
func matching(takes, pattern string) Kind {
	return Kind{takes: takes, accepts: func(value string) bool {
		return regexp.MustCompile(`^(?:` + pattern + `)$`).MatchString(value)
	}}
}
