package session

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/selection"
	"github.com/jlci/jlci/internal/settings"
)

// Settings give values to the options that the user left alone. The zero value gives none.
type Settings struct {
	File *settings.File
	// Given has the flags that the user gave, or gave inputs for.
	Given map[string]bool
}

var (
	selectors = []string{"filter", "name", "tag", "skip-tag"}
	// Minimums are the flags that a report of all legs judges.
	Minimums = []string{"min-coverage", "min-patch-coverage"}
	// overrules has, for a flag that is given, the other settings that would defeat it or be refused with it.
	overrules = map[string][]string{
		"julia-cmd": {"juliaup-channel"}, "juliaup-channel": {"julia-cmd"},
		"stream": {"max-workers"}, "max-workers": {"stream"},
		"after": {"isolate"}, "same-order": {"isolate"},
		"interactive": {"max-workers", "timeout", "activation-timeout", "progress", "log-dir"},
		"failed":      selectors,
	}
)

// With is s with more flags given.
func (s Settings) With(flags ...string) Settings {
	s.Given = maps.Collect(maps.All(s.Given))
	for _, flag := range flags {
		s.Given[flag] = true
	}
	return s
}

func (s Settings) isDownstream(variant string) bool {
	return s.Given["downstream"] || s.File.IsDownstream(variant)
}

// Apply gives the options of a T the file's values for a variant, or for "", and says where it found each.
func Apply[T any](s Settings, variant string, options *T) map[string]settings.Origin {
	isDownstream := s.isDownstream(variant)
	for flag, isGiven := range s.Given {
		if isGiven {
			s = s.With(overrules[flag]...)
		}
	}
	return settings.Apply(s.File, variant, options, s.Given, isDownstream)
}

// VariantNames are those that the query asks for, each once. The run without one is "".
func (q *Query) VariantNames() (names []string, err error) {
	for _, name := range q.Variants {
		if err := q.Settings.File.CheckVariant(name); err != nil {
			return nil, err
		}
		if name == result.PlainVariant {
			name = ""
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return []string{""}, nil
	}
	return names, nil
}

// onlyVariant is for a command that cannot take several.
func (q *Query) onlyVariant(command string) (string, error) {
	names, err := q.VariantNames()
	if err != nil {
		return "", err
	}
	if len(names) > 1 {
		return "", fmt.Errorf("%s takes one --variant at a time", command)
	}
	return names[0], nil
}

// settle gives the options of a T, of which q is a part, their values for a variant.
func settle[T any](q *Query, variant string, options *T) map[string]settings.Origin {
	s := q.Settings
	namesOneTest := func(text string) bool { path, _, _ := selection.SplitPlace(text); return path != text }
	if slices.ContainsFunc(q.Paths, namesOneTest) {
		s = s.With(selectors...)
	}
	if !q.isWholeSuite() {
		s = s.With(Minimums...)
	} else if !s.Given["base"] {
		s = s.With("min-patch-coverage")
	}
	origins := Apply(s, variant, options)
	// Where a tag is both asked for and left out, the nearer setting wins.
	nearness := func(flag string) int {
		return slices.Index([]bool{s.Given[flag], s.File.Sets(variant, flag), true}, true)
	}
	if chosen := &q.Selection; nearness("tag") < nearness("skip-tag") {
		chosen.SkipTag = withoutTags(chosen.SkipTag, chosen.Tag)
	} else if nearness("skip-tag") < nearness("tag") {
		chosen.Tag = withoutTags(chosen.Tag, chosen.SkipTag)
	}
	q.Julia.FromFile = s.File.Variables(variant, s.isDownstream(variant))
	return origins
}

func withoutTags(tags, others []string) []string {
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return strings.TrimPrefix(other, ":") == strings.TrimPrefix(tag, ":") })
	})
}

// isWholeSuite reports whether the query runs all that the file's minimums of coverage are meant for.
func (q *Query) isWholeSuite() bool {
	file := q.Settings.File
	isGiven := func(flag string) bool { return q.Settings.Given[flag] }
	if file == nil || q.Selection.Shard != "" || slices.ContainsFunc(append([]string{"failed", "downstream", "dry-run"}, selectors...), isGiven) {
		return false
	}
	asked, _ := q.VariantNames()
	isLeftOut := func(name string) bool { return !slices.Contains(asked, name) }
	return !slices.ContainsFunc(file.VariantNames(), isLeftOut) && (!isLeftOut("") || !file.HasPlain()) && !q.hasPartialPath()
}

// hasPartialPath reports whether the query names less than the folder of its settings file, which it has.
func (q *Query) hasPartialPath() bool {
	return slices.ContainsFunc(q.Paths, func(path string) bool {
		real, _ := paths.Real(path)
		return real != filepath.Dir(q.Settings.File.Path)
	}) || len(q.Paths) == 0 && paths.FromWorkingFolder(filepath.Dir(q.Settings.File.Path)) != "."
}

// Settled is the request with its values for a variant, or for "", and the places of those that are from the file.
func (r Request) Settled(variant string) (Request, map[string]settings.Origin) {
	origins := settle(&r.Query, variant, &r)
	return r, origins
}

// takeSettings gives the planner the request as it is for its variant.
func (p *planner) takeSettings(request Request) error {
	// A secret that the workflow has granted wins over the file.
	isSecret := func(v settings.Variable) bool { return slices.Contains(p.session.config.Secrets, v.Name) }
	for _, name := range append([]string{""}, request.Variants...) {
		for _, variable := range slices.DeleteFunc(request.Settings.File.Variables(name, false), isSecret) {
			p.setByFile = append(p.setByFile, variable.Name)
		}
	}
	p.unflagged = request.Settings.unflagged(p.variant)
	p.request, _ = request.Settled(p.variant)
	p.request.Variants, p.request.Julia.FromFile = strings.Fields(p.variant), slices.DeleteFunc(p.request.Julia.FromFile, isSecret)
	if given, isValid := seed.Parse(p.request.Running.Seed); isValid {
		p.seed = given
	}
	return p.request.Check()
}

// unflagged is what the options of a variant are without any flag.
func (s Settings) unflagged(variant string) Request {
	request := option.Defaults[Request]()
	request.Settings.File = s.File
	request, _ = request.Settled(variant)
	return request
}

// Check refuses settings that do not go together, in any variant.
func (s Settings) Check() error {
	for _, variant := range append([]string{""}, s.File.VariantNames()...) {
		request := s.unflagged(variant)
		if err := request.Check(); err != nil {
			return fmt.Errorf("%s: %w", result.WithVariant(paths.FromWorkingFolder(s.File.Path), variant), err)
		}
	}
	return nil
}

// historyKey keeps a variant's durations and failures apart from those of the others.
func historyKey(root, variant string) string {
	return result.WithVariant(root, variant)
}

// historyKey does the same for the oldest dependencies, where a flag asks for them.
func (p *planner) historyKey() string {
	key := historyKey(p.root, p.variant)
	if resolve := p.request.Workers.Resolve; resolve != p.unflagged.Workers.Resolve {
		key += " " + resolve
	}
	return key
}

// uncheckedMinimum is a note for a run that shows its coverage, and would seem to have met the file's minimum.
func (p *planner) uncheckedMinimum() string {
	texts, isSet := p.request.Settings.File.Lookup("", "min-coverage")
	if !isSet || texts[0] == "0" || !p.request.Workers.Coverage || p.request.Coverage.Minimum > 0 || p.request.Settings.Given["min-coverage"] {
		return ""
	}
	return "min-coverage in the settings is not checked, since it is for the whole suite with all its variants"
}

func (p *planner) suggestVariant() {
	if names := p.request.Settings.File.VariantNames(); p.request.Selection.Failed && len(p.Selected.Jobs) == 0 && p.variant == "" && names != nil {
		p.warn("--failed: each variant has failures of its own; for those, add such as --variant " + names[0])
	}
}

// warnOfOtherSettings names the files of packages below the folder of the run, since only one file applies.
func (l *Listing) warnOfOtherSettings(inForce *settings.File) {
	seen := map[string]bool{}
	for _, job := range l.Suite.Jobs {
		dir := job.Package.Dir
		if seen[dir] || !paths.WithinReal(l.Path, dir) {
			continue
		}
		seen[dir] = true
		if path := settings.In(dir); path != "" && (inForce == nil || path != inForce.Path) {
			l.Suite.Warnings = append(l.Suite.Warnings, result.Diagnostic{
				URI: result.FileURI(path), Message: "these settings do not apply to a run from above their folder; to use them, run jlci on " + job.Package.Name + "'s folder",
			})
		}
	}
}
