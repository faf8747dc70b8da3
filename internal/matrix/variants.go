package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/result"
)

// MaxTimeoutMinutes is GitHub's limit for a job on a runner of one's own.
const MaxTimeoutMinutes = 5 * 24 * 60

// Variant is what the settings say about the legs of a variant, or about those without one. A nil list or a 0 is not set.
type Variant struct {
	Name                                  string
	Versions, Legs, Exclude, AllowFailure []string
	Shards, TimeoutMinutes                int
	IsDownstream                          bool
	// Locate says where a key is.
	Locate func(key string) Place
}

// list is patterns or versions, with where they were written.
type list struct {
	key    string
	texts  []string
	locate func(key string) Place
}

func (l list) place() Place {
	if l.locate == nil {
		return Place{}
	}
	return l.locate(l.key)
}

// patterns have been checked.
func (l list) patterns() []pattern {
	patterns, _ := parsePatterns(strings.Join(l.texts, ","))
	return patterns
}

// shared is an input if that is given, or else the key of that name under [jlci], or else the input's default.
func (o Options) shared(name, input string, setting []string) list {
	if setting != nil && !o.Given[name] {
		return list{name, setting, o.Plain.Locate}
	}
	return list{name, option.SplitList(input), o.Locate}
}

// group is the legs of one variant, or those without one, before they are sharded.
type group struct {
	name   string
	legs   []Row
	shards int
}

// builder makes a matrix, variant by variant.
type builder struct {
	*Matrix
	options Options
	bound   *project.Bound
	catalog *juliaup.Catalog
	// all has every leg before any is dropped, to tell a pattern that is a mistake.
	all []Row
}

// group gives the legs of a variant, and notes what is left out of it.
func (b *builder) group(variant Variant) (group, error) {
	o := b.options
	versions, excluded := []list{o.shared("versions", o.Versions, o.Plain.Versions)}, []list{o.shared("exclude", o.Exclude, o.Plain.Exclude)}
	mayFail := o.shared(allowFailureInput, o.AllowFailure, o.Plain.AllowFailure).patterns()
	if variant.Name != "" {
		versions, excluded = append(versions, list{"versions", variant.Versions, variant.Locate}), append(excluded, list{"exclude", variant.Exclude, variant.Locate})
		// false, or an empty list, says that all its legs must pass.
		if mayFail = append(mayFail, list{texts: variant.AllowFailure}.patterns()...); variant.AllowFailure != nil && len(variant.AllowFailure) == 0 && !o.Given[allowFailureInput] {
			mayFail = nil
		}
	}
	chosen := chooser{bound: b.bound, options: o, catalog: b.catalog}
	if err := chosen.choose(versions); err != nil {
		return group{}, err
	}
	g := group{name: variant.Name, shards: b.setting("shards", o.Shards, variant.Shards, o.Plain.Shards)}
	only := list{texts: variant.Legs}.patterns()
	for _, julia := range chosen.chosen {
		for _, platform := range o.platforms() {
			leg := o.row(julia, platform, variant)
			b.all = append(b.all, leg)
			if variant.Legs != nil && !slices.ContainsFunc(only, func(p pattern) bool { return p.includesLeg(leg) }) {
				continue
			}
			if why := cmp.Or(whyUnavailable(platform, julia, b.catalog), whyExcluded(leg, excluded[0])); why != "" {
				b.omit(Omission{julia.channel + " on " + platform.Name, why})
			} else if why := whyExcluded(leg, excluded[1:]...); why != "" {
				b.omit(Omission{result.WithVariant(julia.channel+" on "+platform.Name, variant.Name), why})
			} else {
				leg.AllowFailure = slices.ContainsFunc(mayFail, func(p pattern) bool { return p.matchesLeg(leg) })
				leg.TimeoutMinutes = b.setting("timeout-minutes", o.TimeoutMinutes, variant.TimeoutMinutes, o.Plain.TimeoutMinutes)
				g.legs = append(g.legs, leg)
			}
		}
	}
	if variant.Name == "" {
		b.omit(chosen.omitted...)
	}
	b.Warnings = append(b.Warnings, chosen.warnings...)
	b.explainLegs(variant, g)
	return g, nil
}

// setting is an input if that is given, or else the first of the settings that is set, or else the input's default.
func (b *builder) setting(name string, input int, settings ...int) int {
	if b.options.Given[name] {
		return input
	}
	return cmp.Or(cmp.Or(settings...), input)
}

func (b *builder) omit(omissions ...Omission) {
	for _, omission := range omissions {
		if !slices.Contains(b.Omitted, omission) {
			b.Omitted = append(b.Omitted, omission)
		}
	}
}

func whyExcluded(leg Row, lists ...list) string {
	for _, l := range lists {
		for _, p := range l.patterns() {
			if p.matchesLeg(leg) {
				return fmt.Sprintf("exclude has %.80q", p.text)
			}
		}
	}
	return ""
}

// explainLegs says what the key legs has left out.
func (b *builder) explainLegs(variant Variant, g group) {
	what := "other legs of " + variant.Name
	if variant.Name == "" {
		what = "other legs without a variant"
	}
	switch {
	case variant.Legs == nil:
	case len(variant.Legs) == 0:
		b.omit(Omission{strings.TrimPrefix(what, "other "), "turned off in the settings"})
	default:
		b.omit(Omission{what, fmt.Sprintf("its legs are %.200q", strings.Join(variant.Legs, ", "))})
	}
	if len(g.legs) == 0 && (variant.Legs == nil && variant.Name != "" || len(variant.Legs) > 0) && len(b.all) > 0 {
		b.Warnings = append(b.Warnings, Warning{
			cmp.Or(placeIfSet(variant, "legs", variant.Legs), placeIfSet(variant, "exclude", variant.Exclude)),
			"The variant " + cmp.Or(variant.Name, result.PlainVariant) + " has no leg in this matrix, so it is not tested.",
		})
	}
}

func placeIfSet(variant Variant, key string, texts []string) Place {
	if texts == nil {
		return Place{}
	}
	return variant.Locate(key)
}

// patternLists are all that name legs.
func (o Options) patternLists() []list {
	lists := []list{o.shared(allowFailureInput, o.AllowFailure, o.Plain.AllowFailure), o.shared("exclude", o.Exclude, o.Plain.Exclude), {"legs", o.Plain.Legs, o.Plain.Locate}}
	for _, v := range o.Variants {
		lists = append(lists, list{allowFailureInput, v.AllowFailure, v.Locate}, list{"exclude", v.Exclude, v.Locate}, list{"legs", v.Legs, v.Locate})
	}
	return lists
}

// checkSize shows how the jobs add up, if GitHub would refuse them.
func checkSize(groups []group) error {
	total, terms := 0, []string{}
	for _, g := range groups {
		if total += len(g.legs) * g.shards; len(g.legs) == 0 {
			continue
		}
		term := result.Plural(len(g.legs), "leg")
		if g.name != "" {
			term += " of " + g.name
		}
		if g.shards > 1 {
			term += fmt.Sprintf(" × %d shards", g.shards)
		}
		terms = append(terms, term)
	}
	if total <= maxLegs {
		return nil
	}
	return fmt.Errorf("the matrix has %d legs and GitHub allows %d: %s = %[1]d; test fewer versions, platforms or variants, or lower shards", total, maxLegs, strings.Join(terms, " + "))
}
