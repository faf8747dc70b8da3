package settings

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/git"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

const (
	// maxVariants is GitHub's limit on the jobs of one matrix.
	maxVariants = 256
	variantName = `[A-Za-z0-9][\w.-]{0,39}`
)

// decoder checks a file's values against the options' declarations.
type decoder struct {
	*File
	// options has those that may be set, under each of their keys. others has the flags that may not.
	options map[string]option.Option
	others  []string
}

func (f *File) decode(content any, options []option.Option) (err error) {
	d := &decoder{File: f, options: map[string]option.Option{}}
	for _, o := range options {
		for _, key := range o.Keys {
			d.options[key] = o
		}
		if o.Keys == nil {
			d.others = append(d.others, o.Flag)
		}
	}
	key := toml.Key{"jlci"}
	values, err := d.tableAt(key, content)
	if err != nil {
		return err
	}
	variants := values["variants"]
	delete(values, "variants")
	if f.base, err = d.table(key, values); err != nil || variants == nil {
		return err
	}
	return d.variants(append(key, "variants"), variants)
}

func (d *decoder) tableAt(key toml.Key, content any) (map[string]any, error) {
	values, isTable := content.(map[string]any)
	if !isTable {
		return nil, d.errorAt(key, "%s is %s; expected a table, as in [%[1]s]", key, describe(content))
	}
	return values, nil
}

func (d *decoder) variants(key toml.Key, content any) error {
	all, isTable := content.(map[string]any)
	if !isTable {
		return d.errorAt(key, "variants is %s; give each a table of its own, as in [jlci.variants.NAME]", describe(content))
	}
	if len(all) > maxVariants {
		return d.errorAt(key, "there are %d variants, and the limit is %d", len(all), maxVariants)
	}
	for _, name := range d.inOrder(key) {
		at := append(slices.Clone(key), name)
		values, err := d.tableAt(at, all[name])
		isSame := func(other string) bool { return strings.EqualFold(name, other) }
		switch {
		case err != nil:
			return err
		case !option.Matches(variantName)(name):
			return d.errorAt(at, "%.80q cannot be a variant's name; expected up to 40 letters, digits, dots, dashes and underscores, starting with a letter or digit", name)
		case isSame(result.PlainVariant):
			return d.errorAt(at, "the name %s stands for no variant; its settings go directly under [jlci]", name)
		case slices.ContainsFunc(d.VariantNames(), isSame):
			return d.errorAt(at, "the name %s differs from another variant's only in letter case", name)
		}
		variant, err := d.table(at, values)
		if err != nil {
			return err
		}
		variant.legs.Name, d.File.variants = name, append(d.File.variants, variant)
	}
	return nil
}

// inOrder gives the keys of a table as they first come in the file.
func (d *decoder) inOrder(table toml.Key) (names []string) {
	metadata, _ := toml.Decode(d.text, new(toml.Primitive))
	for _, key := range metadata.Keys() {
		if len(key) > len(table) && slices.Equal(key[:len(table)], table) && !slices.Contains(names, key[len(table)]) {
			names = append(names, key[len(table)])
		}
	}
	return names
}

func (d *decoder) table(at toml.Key, values map[string]any) (*table, error) {
	t := &table{options: map[string]value{}, variables: map[string]value{}}
	t.legs.Locate = d.locator(at)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		key, content := append(slices.Clone(at), name), values[name]
		o, isOption := d.options[name]
		var err error
		switch {
		case matrixKeys[name].help != "":
			err = d.readMatrixKey(t, key, content)
		case !isOption:
			err = d.unknown(key, content)
		case o.IsForWholeRun && len(at) > 1:
			err = d.errorAt(key, "%s applies to all variants together, so it belongs directly under [jlci]", name)
		case t.options[o.Flag].key != nil:
			err = d.errorAt(key, "%s and %s are the same setting; keep one", name, t.options[o.Flag].key[len(at)])
		case o.Flag == "env":
			err = d.readVariables(t, key, content)
		default:
			t.options[o.Flag], err = d.readOption(o, key, content)
		}
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (d *decoder) unknown(key toml.Key, content any) error {
	name := key[len(key)-1]
	_, isTable := content.(map[string]any)
	known := slices.Concat(slices.Collect(maps.Keys(d.options)), slices.Collect(maps.Keys(matrixKeys)), []string{"variants"})
	isKnown := func(name string) bool { return slices.Contains(known, name) }
	switch {
	case name == "include" || name == "config-version":
		return d.errorAt(key, "%s is not one of jlci's settings; move it above [jlci]", name)
	case name == "variants" || name == "variant" && len(key) > 2:
		return d.errorAt(key, "a variant cannot have variants")
	case slices.Contains(d.others, name) && name != "variant":
		return d.errorAt(key, "%s is for one run, and cannot be a setting; give the flag --%[1]s", name)
	case strings.HasPrefix(name, "include-") && strings.HasSuffix(name, "-versions"):
		return d.errorAt(key, `%s is an input of the workflow; here, write such as versions = ["nightly"]`, name)
	case isTable && len(key) > 3:
		return d.errorAt(key, `unknown table %.80q; if the variant's name has a dot, put it in quotes, as in [jlci.variants."1.6"]`, name)
	case name == strings.ToUpper(name) && !isTable && !isKnown(strings.ToLower(name)):
		return d.errorAt(key, "unknown key %.80q; a variable goes in env, as in env = {%[1]s = …}", name)
	case strings.HasPrefix(name, "include-") || slices.Contains([]string{"runner-labels", "runs-on", "os", "secrets"}, name):
		return d.errorAt(key, "%s cannot be a setting: only the workflow chooses platforms, runners and secrets", name)
	}
	typed := strings.ReplaceAll(name, "_", "-")
	distance := func(other string) int {
		return plaintext.EditsToFind(typed, other) + plaintext.EditsToFind(other, typed)
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return cmp.Or(distance(a)-distance(b), cmp.Compare(a, b)) })
	switch {
	case distance(nearest) <= max(len(name)*2/3, 2) && len(name) > 1:
	case isTable:
		return d.errorAt(key, "unknown table %.80q; a variant is [jlci.variants.%[1]s]", name)
	default:
		return d.errorAt(key, "unknown key %.80q; jlci config lists the settings, and the rest are inputs of the workflow", name)
	}
	return d.errorAt(key, "unknown key %.80q; did you mean %s?", name, nearest)
}

func (d *decoder) readOption(o option.Option, key toml.Key, content any) (value, error) {
	v := value{texts: []string{}, key: key}
	list, isList := content.([]any)
	if !isList || !o.Repeatable {
		list = []any{content}
	}
	for _, element := range list {
		text, err := d.scalar(key, element, o.Type == "string", o.Kind.Takes)
		if err != nil {
			return v, err
		}
		if o.Kind.AnyCase {
			text = strings.ToLower(text)
		}
		if o.Kind.Accepts != nil && !o.Kind.Accepts(text) {
			return v, d.errorAt(key, "%s is %s; expected %s", key[len(key)-1], describe(element), o.Kind.Takes)
		}
		if o.Kind.Parse != nil {
			if err := o.Kind.Parse(text); err != nil {
				return v, d.errorAt(key, "%s: %v", key[len(key)-1], err)
			}
		}
		if text, err = d.fromFolder(o, text); err != nil {
			return v, d.errorAt(key, "%s: %v", key[len(key)-1], err)
		}
		if o.TakesCommas {
			v.texts = append(v.texts, strings.Split(text, ",")...)
		} else {
			v.texts = append(v.texts, text)
		}
	}
	return v, nil
}

// scalar is a value as text. Where that is what is wanted, it refuses a number whose spelling is lost, such as 1.10.
func (d *decoder) scalar(key toml.Key, content any, isText bool, expected string) (string, error) {
	name := key[len(key)-1]
	switch content := content.(type) {
	case string:
		if strings.Contains(content, "\x00") {
			return "", d.errorAt(key, "%s cannot hold a NUL character", name)
		}
		return content, nil
	case bool, int64:
		return fmt.Sprint(content), nil
	case float64:
		if isText {
			return "", d.errorAt(key, "%s has a number with a point, and TOML reads 1.10 as 1.1; put it in quotes", name)
		}
		return strconv.FormatFloat(content, 'f', -1, 64), nil
	}
	return "", d.errorAt(key, "%s is %s; expected %s", name, describe(content), expected)
}

// fromFolder makes a path start from the file's folder, so that it means the same wherever jlci is started.
func (d *decoder) fromFolder(o option.Option, text string) (string, error) {
	path := filepath.FromSlash(text)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(d.Path), path)
	}
	isName := !strings.ContainsAny(text, `/\`)
	switch {
	case text == "", o.Flag == "julia-cmd" && isName:
	case o.Flag == "worker-init" && !paths.IsRegularFile(path):
		return "", fmt.Errorf("there is no file %.200q", text)
	case o.Flag == "downstream" && !git.IsURL(text) && !isName && project.File(path) == "":
		return "", fmt.Errorf("there is no package in the folder %.200q", text)
	case o.Flag == "downstream" && project.File(path) != "", o.Kind.Takes == option.Path.Takes:
		return path, nil
	}
	return text, nil
}

func (d *decoder) readVariables(t *table, key toml.Key, content any) error {
	const expected = `a table, such as {GROUP = "core"}`
	values, isTable := content.(map[string]any)
	if !isTable {
		return d.errorAt(key, "env is %s; expected %s", describe(content), expected)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		at := append(slices.Clone(key), name)
		text, err := d.scalar(at, values[name], true, "text, a whole number, true or false")
		if err != nil {
			return err
		}
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return d.errorAt(at, "%.80q cannot be the name of a variable", name)
		}
		t.variables[name] = value{[]string{text}, at}
	}
	return nil
}

func describe(content any) string {
	switch content := content.(type) {
	case string:
		return fmt.Sprintf("%.80q", content)
	case map[string]any:
		return "a table"
	case []any, []map[string]any:
		return "a list"
	}
	return fmt.Sprint(content)
}
