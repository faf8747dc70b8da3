package migrate

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestStepsThatBecomeInputs(t *testing.T) {
	const doctests = `{shell: "julia --project=docs {0}", run: "using Documenter: DocMeta, doctest\nusing P\n` +
		`DocMeta.setdocmeta!(P, :DocTestSetup, :(using P); recursive=true)\ndoctest(P)"}`
	for step, want := range map[string]struct{ inputs, note string }{
		`{run: "sudo apt-get update -q && sudo apt-get install -y xvfb \\\n g++"}`: {inputs: "coverage=false;system-packages=g++ xvfb"},
		`{run: "sudo apt-get install xvfb", if: "runner.os == 'macOS'"}`:           {inputs: "coverage=false", note: "ci.yml:6: The step"},
		`{run: "sudo apt-get install xvfb=1.2"}`:                                   {inputs: "coverage=false", note: "ci.yml:6: The step"},
		`{run: "sudo apt-get install xvfb; make"}`:                                 {inputs: "coverage=false", note: "ci.yml:6: The step"},
		doctests: {inputs: "coverage=false;doctests=true"},
		`{run: "julia -e 'using Documenter, P; doctest(P; fix=true)'"}`:      {inputs: "coverage=false", note: "ci.yml:6: The step"},
		`{uses: julia-actions/julia-processcoverage@v1}`:                     {inputs: "codecov=false"},
		`{uses: coverallsapp/github-action@v2}`:                              {inputs: "codecov=false;coveralls=true"},
		`{uses: coverallsapp/github-action@v2, if: matrix.never}`:            {inputs: "coverage=false"},
		`{uses: codecov/codecov-action@v5, with: {fail_ci_if_error: true}}`:  {inputs: "fail-on-upload-error=true"},
		`{uses: codecov/codecov-action@v5, with: {fail_ci_if_error: false}}`: {},
	} {
		t.Run(step, func(t *testing.T) {
			plan := planOf(t, ".", texts{
				"docs/Project.toml": "",
				"ci.yml":            "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n    - " + step + "\n    - uses: julia-actions/julia-runtest@v1\n",
			})
			var got []string
			for _, name := range slices.Sorted(maps.Keys(plan.With)) {
				if !strings.HasPrefix(name, "include-") && name != "lint" {
					got = append(got, name+"="+plan.With[name])
				}
			}
			if strings.Join(got, ";") != want.inputs {
				t.Errorf("got %q, want %s", got, want.inputs)
			}
			wantNotes(t, plan, where([]string{want.note}, func(note string) bool { return note != "" })...)
		})
	}
}

func TestAJobThatOnlyRunsDoctestsIsReplaced(t *testing.T) {
	files := texts{"ci.yml": testJob("{julia: [1]}", "", "") + `  examples:
    steps:
      - uses: actions/checkout@v4
      - run: julia --project=docs -e 'using Documenter, P; doctest(P)'
`}
	wantNotes(t, planOf(t, ".", files), `ci.yml:14: The job "examples" is not one`)
	files["docs/Project.toml"] = ""
	plan := planOf(t, ".", files)
	wantInputs(t, plan, "doctests", texts{"doctests": "true"})
	if wantNotes(t, plan); !slices.Contains(plan.Replaced[".github/workflows/ci.yml"], "examples") {
		t.Errorf("it replaces %v", plan.Replaced)
	}
}
