package selection

import (
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/testjulia"
)

func filterItems() []*suite.Job {
	p, q := &suite.Package{Name: "P"}, &suite.Package{Name: "Q"}
	return []*suite.Job{
		{Name: "tagged", Tags: []string{"slow", "two words"}, File: "/p/a.jl", Package: p},
		{Name: "plain", File: "/p/a.jl", Package: p},
		{Name: "\"$(exit(9))\\\n\x00é", File: "/p/a.jl", Package: p},
		{Name: "by file", File: "/p/\xffb.jl", Package: p},
		{Name: "by package", File: "/q/a.jl", Package: q},
	}
}

// keep asks about the first item alone, and then about the rest, as a run asks about the sets of a script.
func keep(t *testing.T, julia *install.Julia, expression string, items []*suite.Job) (kept []*suite.Job, err error) {
	f, err := startFilter(t.Context(), julia, expression)
	defer f.close()
	for _, some := range [][]*suite.Job{items[:min(len(items), 1)], items[min(len(items), 1):]} {
		if err == nil {
			some, err = f.keep(some)
			kept = append(kept, some...)
		}
	}
	return kept, err
}

func TestFilterOnEveryJulia(t *testing.T) {
	const expression = `# several statements, of which one prints
println("0"); here = isfile("filter_test.go") && @isdefined(tags)
here && (any(t -> t == Symbol("two words"), tags) || name == "\"\$(exit(9))\\\n\0é" ||
    endswith(filename, "b.jl") || occursin(r"^q"i, package_name)) # and a comment`
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			julia, items := testjulia.Julia(t, version, testjulia.SharedDepot(t)), filterItems()
			kept, err := keep(t, julia, expression, items)
			if want := slices.Delete(slices.Clone(items), 1, 2); err != nil || !slices.Equal(kept, want) {
				t.Errorf("kept %d items; %v", len(kept), err)
			}
			if _, err := keep(t, julia, ":a in (tags", nil); err == nil || !strings.HasPrefix(err.Error(), "the filter `:a in (tags` is not a Julia expression: ") {
				t.Errorf("an open bracket gave %v", err)
			}
		})
	}
}

func TestBadFilters(t *testing.T) {
	julia := testjulia.Julia(t, "1.10", testjulia.SharedDepot(t))
	for expression, want := range map[string]string{
		`name == "tagged" || length(tags)`: "gave a value of type Int64, not true or false\n  for the item \"plain\"",
		`slow in tags`:                     "failed: UndefVarError: `slow` not defined",
		`:a in tags)`:                      "is not a Julia expression",
		`@nothing_like_it`:                 "@nothing_like_it",
		`exit(0)`:                          "ended Julia before",
		`exit(3)`:                          "exit status 3",
	} {
		t.Run(expression, func(t *testing.T) {
			t.Parallel()
			_, err := keep(t, julia, expression, filterItems())
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Stacktrace") {
				t.Errorf("got %v\nwant %s", err, want)
			}
		})
	}
}
