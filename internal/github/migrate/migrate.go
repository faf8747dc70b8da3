// Package migrate reads the workflows that test a package with julia-runtest, and works out the call of jlci's
// reusable workflow, and the settings, that replace them. It copies only values that it has evaluated, and the names of secrets.
package migrate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/matrix"
)

// Plan is what to write, and what to tell the user. Its paths start at the top of the repository.
type Plan struct {
	// With has the workflow's inputs that differ from their defaults.
	With map[string]string
	// Settings is the text of a [jlci] table with its variants. It is empty if the inputs say it all.
	Settings string
	// TestSecrets has the name of a secret for each variable of the tests that holds one.
	TestSecrets map[string]string
	// Triggers is nil, and CodecovSecret empty, where jlci's usual ones apply.
	Triggers      *Triggers
	CodecovSecret string
	// Replaced has the ids of the jobs that the call replaces, by file. OldLegs is how often they ran the tests.
	Replaced map[string][]string
	OldLegs  int
	// Notes say what was not carried over, and what to do about it.
	Notes []matrix.Warning
}

// MatrixError says why the old jobs' legs make no matrix.
type MatrixError struct{ error }

const useTheAction = "keep a job of your own with jlci's action in place of julia-runtest"

type migration struct {
	Plan
	projectPath string
	julias      *julias
	legs        []*oldLeg
	// others are the jobs with tests that are not replaced.
	others map[*job]bool
	// carried are the steps that an input or a variant stands for.
	carried map[*step]bool
}

// Read plans the move of the package at projectPath, which starts at root. A workflow that it cannot read only gets a note.
func Read(root, projectPath string) (*Plan, error) {
	dir := filepath.Join(root, projectPath)
	pkg, err := project.Load(dir)
	if err != nil {
		return nil, err
	}
	m := &migration{
		Plan:        Plan{With: map[string]string{}, Replaced: map[string][]string{}},
		projectPath: projectPath, others: map[*job]bool{}, carried: map[*step]bool{},
	}
	if m.julias, err = newJulias(pkg); err != nil {
		return nil, err
	}
	jobs := m.readJobs(root)
	if tests := m.readTestJobs(jobs); len(tests) > 0 {
		if err := m.carryTests(tests); err != nil {
			return nil, &MatrixError{err}
		}
		m.leaveOutOtherPackages(dir)
		for _, j := range append(tests, m.carrySideJobs(root, jobs, tests)...) {
			if file := j.workflow.file; !slices.Contains(m.Replaced[file], j.id) {
				m.Replaced[file] = append(m.Replaced[file], j.id)
			}
		}
		m.noteRemainingJobs(jobs)
	}
	notes := m.Notes
	slices.SortFunc(notes, func(a, b matrix.Warning) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	m.Notes, m.OldLegs = slices.Compact(notes), len(m.legs)
	return &m.Plan, nil
}

func (m *migration) carryTests(jobs []*job) error {
	m.carrySecrets()
	m.carryInputs()
	m.carryEnv()
	m.carrySystemPackages()
	m.carryCoverage()
	m.carryTriggers(jobs)
	return m.carryVariants()
}

// set gives an input of the reusable workflow a value, unless that is its default.
func (m *migration) set(name, value string) {
	input, _ := inputs.Workflow.Find(name)
	if input.Kind.AnyCase {
		value = strings.ToLower(value)
	}
	if value != input.Default {
		m.With[name] = value
	}
}

func (m *migration) setSwitch(name string, on bool) {
	m.set(name, strconv.FormatBool(on))
}

func (m *migration) anyLeg(test func(*oldLeg) bool) bool {
	return slices.ContainsFunc(m.legs, test)
}

func (m *migration) note(at matrix.Place, format string, args ...any) {
	m.Notes = append(m.Notes, matrix.Warning{Place: at, Message: fmt.Sprintf(format, args...)})
}

// quote keeps a user's text on one line of a note.
func quote(text string) string {
	if short := fmt.Sprintf("%.80s", text); short != text {
		text = short + "…"
	}
	return strconv.Quote(text)
}
