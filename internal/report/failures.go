package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/reproduce"
	"github.com/jlci/jlci/internal/result"
)

// Failure is one cause of failing, however many items and legs it touched.
type Failure struct {
	// Status is failed for an assertion, errored for an exception, and otherwise how the item ended.
	Status result.Status
	Items  []ItemRef
	Place  Place
	// TestSet names the nested test sets around the failure. OtherTestSets counts the others that have it, as in a loop.
	TestSet       string
	OtherTestSets int
	// Where says on which legs, and is empty in a report of one leg.
	Where string
	// MayFail is set if only legs that may fail saw it.
	MayFail bool
	Age     Age
	// Variants are its different texts; there is at least one.
	Variants []Variant
	// Frames are the stack frames in the repository, innermost first.
	Frames []Frame
	// Output is what the first item printed on the leg OutputLeg. Only an item's first failure has it.
	Output    string
	OutputLeg string
	// Commands run the first item or test set again.
	Commands reproduce.Commands
	// Repeats is how that did under --repeat, or nil.
	Repeats *result.Repeats
	// Seed is that of the attempt that is shown, or nil.
	Seed *int64
	// EndedScript marks an exception that ended a script. A crash or a timeout says that in its own text.
	EndedScript bool
}

// ItemRef names an item.
type ItemRef struct {
	Name  string
	Place Place
	Kind  result.Kind
}

// KindsOf counts items by kind.
func KindsOf(items []ItemRef) (kinds result.Kinds) {
	for i := range items {
		kinds.Add(items[i].Kind)
	}
	return kinds
}

// Variant is a failure's text with one set of values.
type Variant struct {
	Text string
	// Compared is whether there are an Expected and an Actual value.
	Compared         bool
	Expected, Actual string
	Where            string
}

// Frame is a line of a stack trace.
type Frame struct {
	Label string
	Place Place
}

// group gathers a Failure.
type group struct {
	Failure
	legs, ran legSet
	lastItem  *result.Item
	first     *result.Item
	// outcome is that of first, on the first leg where it failed in this way.
	outcome *result.Outcome
	output  *string
	// variants finds a variant by its values; variantLegs runs parallel to Variants.
	variants    map[[3]string]int
	variantLegs []legSet
	testSets    map[string]bool
	// anyOld and anyNew are whether the base branch has, and lacks, any of its occurrences.
	anyOld, anyNew bool
}

// grouper finds the distinct failures of a result.
type grouper struct {
	*view
	history *history
	// rank orders the legs. A failure is shown in the first leg's wording, so the newest Julia that must pass comes first.
	rank    map[string]int
	groups  []*group
	byCause map[cause]*group
}

func findFailures(v *view, h *history) []Failure {
	g := grouper{view: v, history: h, byCause: map[cause]*group{}}
	g.rank = IndexLegs(slices.SortedStableFunc(slices.Values(v.legs), func(a, b LegSummary) int {
		return cmp.Or(compareBools(a.MayFail, b.MayFail), compareBools(a.Julia == "", b.Julia == ""), compareJulias(b.Julia, a.Julia))
	}))
	for i := range v.result.Items {
		g.addItem(&v.result.Items[i])
	}
	slices.SortStableFunc(g.groups, func(a, b *group) int {
		return cmp.Or(compareBools(a.MayFail, b.MayFail), cmp.Compare(a.age(), b.age()),
			// One cause behind many items is usually the one to fix first.
			compareBools(len(a.Items) == 1, len(b.Items) == 1),
			comparePlaces(a.Items[0].Place, b.Items[0].Place), comparePlaces(a.Place, b.Place))
	})
	failures := make([]Failure, len(g.groups))
	shown := map[*string]bool{}
	for i, group := range g.groups {
		failures[i] = g.finish(group)
		if group.output != nil && !shown[group.output] {
			failures[i].Output, shown[group.output] = *group.output, true
		}
	}
	return failures
}

func (g *grouper) addItem(item *result.Item) {
	var failing []*result.Outcome
	for i := range item.Profiles {
		if item.Profiles[i].Status.Failing() {
			failing = append(failing, &item.Profiles[i])
		}
	}
	if len(item.Profiles) == 0 {
		missing := g.parser.occurrences(item, result.Failed, []result.Message{{Message: "The item is listed with no result on any leg."}})[0]
		g.groupOf(missing).MayFail = false
	}
	if len(failing) == 0 {
		return
	}
	slices.SortFunc(failing, func(a, b *result.Outcome) int {
		return cmp.Compare(g.rank[a.ProfileName], g.rank[b.ProfileName])
	})
	for _, outcome := range failing {
		leg := g.index[outcome.ProfileName]
		occurrences := g.parser.occurrences(item, outcome.Status, outcome.Messages)
		for i, o := range occurrences {
			group := g.groupOf(o)
			if item.Job != "" && outcome.Status == result.Errored && i == len(occurrences)-1 && outcome.EndedScript() {
				group.EndedScript = true
			}
			if group.outcome == nil && group.first == item {
				group.outcome, group.Repeats, group.Seed = outcome, outcome.Repeats, outcome.Seed
			}
			group.legs[leg] = 1
			group.variantLegs[g.variantOf(group, o)][leg] = 1
			group.MayFail = group.MayFail && g.legs[leg].MayFail
			if group.output == nil && group.first == item && outcome.Output != nil && *outcome.Output != "" {
				group.output, group.OutputLeg = outcome.Output, outcome.ProfileName
			}
			age := g.history.age(item.Identity(g.roots), leg, o)
			group.anyOld, group.anyNew = group.anyOld || age == Old, group.anyNew || age == New
		}
	}
}

func (g *grouper) groupOf(o occurrence) *group {
	c := o.cause(g.roots)
	// Only jlci quotes the source, so a failure is indexed by its expression too, which is all that other tools give.
	byLine := c
	if c.item == "" && o.isOnlyAssertionOnItsLine() {
		byLine.signature = "line\n" + o.parsed.exception
	}
	found := cmp.Or(g.byCause[byLine], g.byCause[c])
	if found == nil {
		found = &group{first: o.item, legs: g.describer.none(), ran: g.describer.none(), variants: map[[3]string]int{}, testSets: map[string]bool{}}
		found.Status, found.Place, found.MayFail = o.kind(), o.place(g.roots), true
		g.variantOf(found, o)
		g.groups = append(g.groups, found)
	}
	g.byCause[c], g.byCause[byLine] = found, found
	if name := o.message.TestSet; name != nil && *name != "" {
		found.TestSet = cmp.Or(found.TestSet, *name)
		found.testSets[*name] = true
	}
	if found.Frames == nil {
		found.Frames = g.userFrames(o.message.StackFrames)
	}
	if found.lastItem != o.item {
		found.lastItem = o.item
		// juliati gives the items of a repeated name either id, and no line to tell them apart by.
		if ref := g.itemRef(o.item); len(found.Items) == 0 || found.Items[len(found.Items)-1] != ref {
			found.Items = append(found.Items, ref)
		}
		g.addRan(found.ran, o.item)
	}
	return found
}

func (o occurrence) kind() result.Status {
	switch {
	case o.timeoutOrCrash || !o.status.Known():
		return o.status
	case o.parsed.assertion && o.parsed.exception == "", !o.parsed.assertion && o.status == result.Failed:
		return result.Failed
	}
	return result.Errored
}

func (g *grouper) variantOf(group *group, o occurrence) int {
	variant, key := Variant{Text: o.parsed.text}, [3]string{o.parsed.values}
	// The text of @test_throws already shows the expected and the actual value.
	if m := o.message; m.ExpectedOutput != nil && m.ActualOutput != nil && !strings.Contains(variant.Text, "\n  Expected: ") {
		expected, actual := g.parser.value(*m.ExpectedOutput), g.parser.value(*m.ActualOutput)
		variant.Compared, variant.Expected, variant.Actual = true, expected.text, actual.text
		key = [3]string{"", expected.values, actual.values}
	}
	at, ok := group.variants[key]
	if !ok {
		if !o.status.Known() {
			variant.Text = dedent(fmt.Sprintf("The status %q is not one that jlci knows, so it counts as a failure.\n%s", o.status, variant.Text))
		}
		// What Test prints for @test_logs, @test_warn and similar macros differs from the source.
		if source := o.message.Source; source != nil && o.parsed.assertion && strings.Contains(*source, "@test_") {
			variant.Text = strings.TrimSpace(*source) + "\n" + variant.Text
		}
		at = len(group.Variants)
		group.variants[key] = at
		group.Variants, group.variantLegs = append(group.Variants, variant), append(group.variantLegs, g.describer.none())
	}
	return at
}

func (g *grouper) userFrames(frames []result.Frame) []Frame {
	var own []Frame
	for _, frame := range frames {
		place := locate(g.roots, frame.URI, frame.Line)
		if place.InRepository && (len(own) == 0 || own[len(own)-1].Place != place) {
			own = append(own, Frame{plaintext.Of(frame.Label), place})
		}
	}
	return own
}

func (g *group) age() Age {
	switch {
	case g.anyOld && g.anyNew:
		return PartlyNew
	case g.anyOld:
		return Old
	case g.anyNew:
		return New
	}
	return Unknown
}

func (g *grouper) finish(group *group) Failure {
	f := group.Failure
	f.Age, f.OtherTestSets = group.age(), max(len(group.testSets)-1, 0)
	isSet := group.first.Kind == result.TestSet
	f.Commands = g.commands(group)
	if !slices.Contains(group.legs, 1) {
		return f
	}
	f.Where = g.describer.where(group.legs, group.ran)
	// "Only" alone would suggest that the set passed on the other legs.
	if isSet && strings.HasSuffix(f.Where, " only") && slices.Equal(group.legs, group.ran) {
		f.Where += ", not run elsewhere"
	}
	for i := range f.Variants {
		f.Variants[i].Where = g.describer.where(group.variantLegs[i], group.ran)
	}
	return f
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
