package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
)

// matrixKey is a key that says which legs there are, and has no flag.
type matrixKey struct {
	help string
	// isSwitch and isList say what it takes. One that is neither takes a whole number from 1 to most.
	isSwitch, isList bool
	most             int
}

var matrixKeys = map[string]matrixKey{
	"versions":        {isList: true, help: "Further Julias to test, such as 1.11, lts, pre or min."},
	"legs":            {isList: true, help: "Patterns of the legs that run this variant or, under [jlci], that run without one. The default is every leg."},
	"exclude":         {isList: true, help: "Patterns of legs to drop, such as *~x86."},
	"allow-failure":   {isList: true, isSwitch: true, help: "true lets every leg fail. A list has the patterns of those that may."},
	"plain":           {isSwitch: true, help: "false leaves only the variants' legs."},
	"shards":          {most: 256, help: "How many runners share the tests of each leg."},
	"timeout-minutes": {most: matrix.MaxTimeoutMinutes, help: "The limit for each leg's job."},
}

func (d *decoder) locator(table toml.Key) func(string) matrix.Place {
	return func(name string) matrix.Place {
		return matrix.Place{File: paths.FromWorkingFolder(d.Path), Line: d.line(append(slices.Clone(table), name))}
	}
}

func (d *decoder) readMatrixKey(t *table, key toml.Key, content any) error {
	name := key[len(key)-1]
	kind := matrixKeys[name]
	isOn, isSwitch := content.(bool)
	switch {
	case name == "plain" && len(key) > 2:
		return d.errorAt(key, "plain belongs directly under [jlci]")
	case isSwitch && name == "plain":
		if !isOn {
			t.legs.Legs = []string{}
		}
	case isSwitch && kind.isSwitch:
		t.options[name], t.legs.AllowFailure = value{[]string{strconv.FormatBool(isOn)}, key}, []string{}
		if isOn {
			t.legs.AllowFailure = []string{"*"}
		}
	case kind.isList:
		return d.readMatrixList(t, key, content)
	case kind.isSwitch:
		return d.errorAt(key, "%s is %s; expected true or false", name, describe(content))
	default:
		numbers := option.Between(1, kind.most)
		text, err := d.scalar(key, content, false, numbers.Takes)
		if err != nil || !numbers.Accepts(text) {
			return d.errorAt(key, "%s is %s; expected %s", name, describe(content), numbers.Takes)
		}
		field := map[string]*int{"shards": &t.legs.Shards, "timeout-minutes": &t.legs.TimeoutMinutes}[name]
		*field, _ = strconv.Atoi(text)
	}
	return nil
}

func (d *decoder) readMatrixList(t *table, key toml.Key, content any) error {
	name, texts := key[len(key)-1], []string{}
	list, isList := content.([]any)
	if !isList {
		list = []any{content}
	}
	check := matrix.CheckPatterns
	if name == "versions" {
		check = matrix.CheckVersions
	}
	for _, element := range list {
		text, err := d.scalar(key, element, true, "a list of texts")
		switch {
		case err != nil:
			return err
		case text == "true" || text == "false":
			return d.errorAt(key, "%s is %s; expected a list of patterns", name, describe(element))
		// The same key chooses files, above the table.
		case name == "exclude" && !strings.Contains(text, ":") && (strings.Contains(text, "/") || strings.HasSuffix(text, ".jl")):
			return d.errorAt(key, "under [jlci], exclude drops legs; to exclude %.80q from the search for tests, move it above [jlci]", text)
		}
		if err := check(text); err != nil {
			return d.errorAt(key, "%s: %v", name, err)
		}
		texts = append(texts, text)
	}
	field := map[string]*[]string{"versions": &t.legs.Versions, "legs": &t.legs.Legs, "exclude": &t.legs.Exclude, "allow-failure": &t.legs.AllowFailure}[name]
	*field = texts
	return nil
}

// MatrixValue is a key that has no flag, with what it holds.
type MatrixValue struct {
	Key    string
	Texts  []string
	IsList bool
	matrix.Place
}

// MatrixValues are those that the file has for a variant, or for "".
func (f *File) MatrixValues(variant string) (values []MatrixValue) {
	for _, t := range f.tables(variant) {
		add := func(key string, isSet bool, texts ...string) {
			if isSet {
				values = append(values, MatrixValue{key, texts, matrixKeys[key].isList, t.legs.Locate(key)})
			}
		}
		add("versions", t.legs.Versions != nil, t.legs.Versions...)
		add("exclude", t.legs.Exclude != nil, t.legs.Exclude...)
		if isOwn := t.legs.Name == variant; isOwn && t.legs.Locate("plain").Line > 0 && len(t.legs.Legs) == 0 {
			add("plain", t.legs.Legs != nil, "false")
		} else {
			add("legs", isOwn && t.legs.Legs != nil, t.legs.Legs...)
		}
		add("allow-failure", t.legs.AllowFailure != nil, t.legs.AllowFailure...)
		add("shards", t.legs.Shards > 0, strconv.Itoa(t.legs.Shards))
		add("timeout-minutes", t.legs.TimeoutMinutes > 0, strconv.Itoa(t.legs.TimeoutMinutes))
	}
	return values
}
