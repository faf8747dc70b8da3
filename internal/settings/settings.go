// Package settings reads the [jlci] table of a JuliaTestItems.toml, which has options under their flags' names, and variants.
//
// The file may come from a pull request. So it holds only values: none is expanded or run here, and none names a secret or a runner.
package settings

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
)

// File is a settings file that has been checked. Its methods take nil for no file.
type File struct {
	Path string
	text string
	base *table
	// variants are in the order of the file.
	variants []*table
}

// table is [jlci], or one variant.
type table struct {
	// options are by flag, and variables by name.
	options, variables map[string]value
	legs               matrix.Variant
}

// value is what a key holds, as it would be typed after its flag.
type value struct {
	texts []string
	key   toml.Key
}

// Origin is the place of a value in the file.
type Origin struct {
	file *File
	key  toml.Key
}

func (o Origin) String() string {
	return fmt.Sprintf("%s:%d", paths.FromWorkingFolder(o.file.Path), o.file.line(o.key))
}

func (f *File) line(key toml.Key) int {
	if line := project.PositionOf(f.text, key).Line; line > 0 {
		return line
	}
	// A table that only the header of another implies has no place of its own.
	metadata, _ := toml.Decode(f.text, new(toml.Primitive))
	for _, inner := range metadata.Keys() {
		if len(inner) > len(key) && slices.Equal(inner[:len(key)], key) {
			return project.PositionOf(f.text, inner).Line
		}
	}
	return 0
}

// VariantNames are in the order of the file.
func (f *File) VariantNames() (names []string) {
	if f != nil {
		for _, variant := range f.variants {
			names = append(names, variant.legs.Name)
		}
	}
	return names
}

// HasPlain reports whether the suite is also to run without a variant.
func (f *File) HasPlain() bool {
	return f == nil || f.base.legs.Legs == nil || len(f.base.legs.Legs) > 0
}

// CheckVariant refuses a name that is neither a variant's nor plain.
func (f *File) CheckVariant(name string) error {
	names := f.VariantNames()
	switch {
	case name == result.PlainVariant || slices.Contains(names, name):
		return nil
	case f == nil:
		return fmt.Errorf("there is no variant %q, since there is no %s with a [jlci] table here", name, FileNames[0])
	case len(names) == 0:
		return fmt.Errorf("there is no variant %q; %s has none, and [jlci.variants.NAME] would add one", name, paths.FromWorkingFolder(f.Path))
	}
	return fmt.Errorf("there is no variant %q; %s has %s", name, paths.FromWorkingFolder(f.Path), strings.Join(names, ", "))
}

// tables are those that apply to a variant, or to "", with the one that wins last.
func (f *File) tables(variant string) []*table {
	if f == nil {
		return nil
	}
	if at := slices.Index(f.VariantNames(), variant); at >= 0 {
		return []*table{f.base, f.variants[at]}
	}
	return []*table{f.base}
}

// Lookup is the file's value of an option for a variant, or for "".
func (f *File) Lookup(variant, flag string) (texts []string, found bool) {
	for _, t := range f.tables(variant) {
		if v, has := t.options[flag]; has {
			texts, found = v.texts, true
		}
	}
	return texts, found
}

// Variable is one that the file sets for the tests.
type Variable struct {
	Name, Value string
	Origin
}

// Sets reports whether a variant has a value of its own for an option.
func (f *File) Sets(variant, flag string) bool {
	tables := f.tables(variant)
	return len(tables) > 1 && tables[1].options[flag].key != nil
}

// IsDownstream reports whether a variant, or "", runs another package's tests.
func (f *File) IsDownstream(variant string) bool {
	texts, _ := f.Lookup(variant, "downstream")
	return len(texts) > 0 && texts[0] != ""
}

// isForOwnTests reports whether t is a [jlci] that is about the package's own tests, in a run of a downstream package's.
func (f *File) isForOwnTests(t *table, isDownstream bool) bool {
	return isDownstream && t == f.base && !f.IsDownstream("")
}

// Variables are those of [jlci] with the variant's own, in order of name. A downstream package gets only the variant's,
// since a name such as GROUP may choose among its tests too.
func (f *File) Variables(variant string, isDownstream bool) (variables []Variable) {
	merged := map[string]value{}
	for _, t := range f.tables(variant) {
		if !f.isForOwnTests(t, isDownstream) {
			maps.Copy(merged, t.variables)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		variables = append(variables, Variable{name, merged[name].texts[0], Origin{f, merged[name].key}})
	}
	return variables
}

// Apply gives T's options the file's values for a variant, or for "". It leaves the flags in given alone, and says where it found
// each of the others. isDownstream keeps [jlci] from passing on what is meant for the package's own tests.
func Apply[T any](f *File, variant string, options *T, given map[string]bool, isDownstream bool) map[string]Origin {
	origins := map[string]Origin{}
	for _, t := range f.tables(variant) {
		for _, o := range option.Of[T]() {
			v, has := t.options[o.Flag]
			choosesTests := o.Group == "Selection" || o.Flag == "test-arg" || o.Flag == "worker-init"
			// allow-failure is about a leg of CI. On a laptop the exit code always shows a failure.
			if !has || given[o.Flag] || o.Flag == "allow-failure" || choosesTests && f.isForOwnTests(t, isDownstream) {
				continue
			}
			o.Clear(options)
			for _, text := range v.texts {
				_ = o.Set(options, text) // It was checked as it was read.
			}
			origins[o.Flag] = Origin{f, v.key}
		}
	}
	return origins
}

// Matrix gives options what the file says about legs.
func (f *File) Matrix(options *matrix.Options) {
	if f == nil {
		return
	}
	options.Plain = f.base.legs
	options.Plain.IsDownstream = f.IsDownstream("")
	for _, variant := range f.variants {
		legs := variant.legs
		legs.IsDownstream = f.IsDownstream(legs.Name)
		options.Variants = append(options.Variants, legs)
	}
}

// errorAt starts with the file, the line and the key.
func (f *File) errorAt(key toml.Key, format string, args ...any) error {
	place := paths.FromWorkingFolder(f.Path)
	if line := f.line(key); line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}
