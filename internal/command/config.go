package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/session"
	"github.com/jlci/jlci/internal/settings"
)

// Config shows the settings of the run that the same options describe.
type Config struct {
	Options Run `embed:""`

	Schema bool `name:"schema" help:"Print the JSON Schema of the settings file instead."`
}

// Run starts no Julia.
func (c *Config) Run(_ context.Context, h *Host) error {
	if c.Schema {
		_, err := h.Stdout.Write(Schema())
		return err
	}
	run := &c.Options
	for _, path := range run.SearchedPaths() {
		if _, err := paths.Real(path); err != nil {
			return err
		}
	}
	if err := run.TakeSettings(h); err != nil {
		return err
	}
	variants, err := run.VariantNames()
	if err != nil {
		return err
	}
	var text strings.Builder
	text.WriteString(describeFile(run.Settings.File))
	for _, variant := range variants {
		if err := writeSettings(&text, *run, variant); err != nil {
			return err
		}
	}
	_, err = io.WriteString(h.Stdout, text.String())
	return err
}

// Schema is the JSON Schema of the settings file.
func Schema() []byte {
	return settings.Schema(runOptions())
}

func describeFile(file *settings.File) string {
	switch {
	case file == nil:
		return "No " + strings.Join(settings.FileNames, " or ") + " with a [jlci] table applies here.\n"
	case len(file.VariantNames()) == 0:
		return "The settings file is " + paths.FromWorkingFolder(file.Path) + ".\n"
	}
	return "The settings file is " + paths.FromWorkingFolder(file.Path) + ". Its variants are " + strings.Join(file.VariantNames(), ", ") + ".\n"
}

// setting is a row of the table.
type setting struct {
	key, value, from string
}

const fromDefault, fromFlag = "default", "command line"

func writeSettings(w io.Writer, run Run, variant string) error {
	request, origins := run.Settled(variant)
	if err := request.Check(); err != nil {
		return err
	}
	run.Request = request
	outputs := run
	for flag, origin := range session.Apply(run.Settings, "", &outputs) {
		if slices.ContainsFunc(runOptions(), func(o option.Option) bool { return o.Flag == flag && o.Group == "Output" && o.IsForWholeRun }) {
			origins[flag] = origin
		}
	}
	rows := variableRows(&run)
	for _, o := range runOptions() {
		origin, isSet := origins[o.Flag]
		if o.Keys == nil || o.Flag == "env" || o.Hidden {
			continue
		}
		row := setting{o.Flag, spell(o.Values(&run), o.Type == "string", o.Repeatable), fromDefault}
		if isSet {
			row.from = origin.String()
		} else if run.Settings.Given[o.Flag] {
			row.from = fromFlag
		} else if texts, isSet := run.Settings.File.Lookup(variant, o.Flag); isSet {
			row.from += "; the file's " + spell(texts, o.Type == "string", o.Repeatable) + " does not apply to this run"
		}
		rows = append(rows, row)
	}
	for _, value := range run.Settings.File.MatrixValues(variant) {
		rows = append(rows, setting{value.Key, spell(value.Texts, value.IsList, value.IsList), fmt.Sprintf("%s:%d", value.File, value.Line)})
	}
	// What was set comes first.
	slices.SortStableFunc(rows, func(a, b setting) int {
		rank := func(row setting) int {
			if row.from == fromDefault {
				return 1
			}
			return 0
		}
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.key, b.key))
	})
	if variant != "" {
		fmt.Fprintf(w, "\nThe variant %s:\n", variant)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nKEY\tVALUE\tFROM")
	for _, row := range rows {
		fmt.Fprintf(table, "%s\t%s\t%s\n", row.key, secret.MaskAccounts(row.value), row.from)
	}
	return table.Flush()
}

// variableRows hide a value that may be a secret, since this output gets pasted into bug reports.
func variableRows(run *Run) []setting {
	rows := map[string]setting{}
	add := func(name string, value *string, from string) {
		row := setting{"env." + strings.Trim(strconv.Quote(name), `"`), "removed", from}
		if value != nil && secret.MayBeIn(name, *value) {
			row.value = "***"
		} else if value != nil {
			row.value = strconv.Quote(*value)
		}
		rows[name] = row
	}
	for _, variable := range run.Julia.FromFile {
		add(variable.Name, &variable.Value, variable.String())
	}
	for name, value := range run.Julia.Variables() {
		add(name, value, fromFlag)
	}
	return slices.Collect(maps.Values(rows))
}

// spell writes values as the file would have them.
func spell(values []string, isText, isList bool) string {
	values = slices.Clone(values)
	for i, value := range values {
		if isText {
			values[i] = strconv.Quote(value)
		}
	}
	if isList {
		return "[" + strings.Join(values, ", ") + "]"
	}
	return cmp.Or(strings.Join(values, ""), `""`)
}
