package option

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/seed"
)

// Kind is the set of values that an option takes.
type Kind struct {
	// Takes describes the values, to follow the word "takes" or "expected".
	Takes    string
	IsSwitch bool
	// Words are all the values, if they are few.
	Words []string
	// AnyCase says that an input is turned to lower case before it is checked.
	AnyCase bool
	// Split, if set, makes several values of a repeatable option out of its one input.
	Split func(string) []string
	// Accepts judges a short value, which an error may quote.
	Accepts func(string) bool
	// Parse judges a document, and says what is wrong without quoting it, since it may hold a secret.
	Parse func(string) error
}

// The kinds that inputs without a flag use too.
var (
	Text   = Kind{Takes: "text"}
	Path   = Kind{Takes: "a path"}
	Switch = Kind{Takes: "true or false", IsSwitch: true, AnyCase: true, Accepts: OneOf("true", "false").Accepts}
)

var (
	count = Kind{Takes: "a whole number, 0 or more", Accepts: func(value string) bool {
		number, err := strconv.Atoi(value)
		return err == nil && number >= 0
	}}
	seconds = Kind{Takes: "seconds, or 0 or none for no limit", AnyCase: true, Accepts: func(value string) bool {
		return new(Seconds).UnmarshalText([]byte(value)) == nil
	}}
)

// namedKinds are the values of the tag takes.
var namedKinds = map[string]Kind{
	"path":       Path,
	"expression": {Takes: "a Julia expression"},
	"pattern": {Takes: "a regular expression", Parse: func(value string) error {
		_, err := regexp.Compile(value)
		return err
	}},
	"json-array": {Takes: "a JSON array"},
	"threads": {
		Takes: "a count, auto, or two of them with a comma", AnyCase: true, Accepts: Matches(`(auto|[1-9]\d*)(,(auto|\d+))?`),
	},
	"fraction": {Takes: "a fraction from 0 to 1, such as 0.9", Accepts: func(value string) bool {
		number, err := strconv.ParseFloat(value, 64)
		return err == nil && number >= 0 && number <= 1
	}},
	"positive-fraction": {Takes: "a fraction above 0, up to 1", Accepts: func(value string) bool {
		number, err := strconv.ParseFloat(value, 64)
		return err == nil && number > 0 && number <= 1
	}},
	// Whoever writes 0.8 means 80%, and would get a minimum that never fails.
	"percent": {Takes: "a percentage from 1 to 100, or 0 for none", Accepts: func(value string) bool {
		number, err := strconv.ParseFloat(value, 64)
		return err == nil && (number == 0 || number >= 1 && number <= 100)
	}},
	"subfolder": {Takes: "a folder inside the package, such as src", Accepts: filepath.IsLocal},
	"subfolders": {Takes: "folders inside the package, with commas or newlines between them", Split: SplitList, Accepts: func(value string) bool {
		return !slices.ContainsFunc(SplitList(value), func(folder string) bool { return !filepath.IsLocal(folder) })
	}},
	"shard": {Takes: fmt.Sprintf("K/N, such as 2/4, with K from 1 to N and N at most %d", maxShards), Accepts: func(value string) bool {
		_, _, ok := ParseShard(value)
		return ok
	}},
	"seed": {Takes: "a whole number of up to 18 digits", Accepts: func(value string) bool {
		_, ok := seed.Parse(value)
		return ok
	}},
	"repeats":    Between(0, 1_000_000),
	"variable":   {Takes: "the name of a variable", Accepts: Matches(`[^=]+`)},
	"assignment": {Takes: "NAME=VALUE", Accepts: func(value string) bool { return strings.Index(value, "=") > 0 }},
	"variables": {Takes: "a JSON object of variables", Parse: func(value string) error {
		_, err := ParseVariables(value)
		return err
	}},
}

// OneOf takes one of the words.
func OneOf(words ...string) Kind {
	last := len(words) - 1
	return Kind{
		Takes:   strings.Join(words[:last], ", ") + " or " + words[last],
		Words:   words,
		AnyCase: true,
		Accepts: func(value string) bool { return slices.Contains(words, value) },
	}
}

// Between takes a whole number.
func Between(least, most int) Kind {
	return Kind{Takes: fmt.Sprintf("a whole number from %d to %d", least, most), Accepts: func(value string) bool {
		number, err := strconv.Atoi(value)
		return err == nil && number >= least && number <= most
	}}
}

// Matches compiles its pattern on use, which keeps it out of the start-up of every other command.
func Matches(pattern string) func(string) bool {
	return func(value string) bool {
		return regexp.MustCompile(`^(?:` + pattern + `)$`).MatchString(value)
	}
}
