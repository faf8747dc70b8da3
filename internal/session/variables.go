package session

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/textfile"
)

// Which variables a command must set to show a failure again.

var (
	// readByJulia can change an outcome though no test names them.
	readByJulia = []string{"JULIA_NUM_THREADS", "JULIA_DEBUG", "JULIA_TEST_FAILFAST", "OPENBLAS_NUM_THREADS"}
	// readsVariable matches ENV["A"], get(ENV, "A", …) and haskey(ENV, "A").
	readsVariable = regexp.MustCompile(`\bENV\s*[\[,]\s*"(\w+)"`)
	// plainValue is one that is safe to publish although nobody asked for that.
	plainValue = regexp.MustCompile(`^(?:[\w.,:+-]{1,7}|[A-Za-z_,-]{1,24})$`)
)

// withVariables is the request with each variable that the tests may depend on set by Env, removed by EnvJSON,
// or named in NeedsEnv if its value could be a secret. Those are the ones given, and the inherited ones that the tests read.
func (p *planner) withVariables() Request {
	request := p.request
	given, julia := request.Julia.Variables(), &request.Julia
	julia.Env, julia.EnvJSON, julia.NeedsEnv = nil, "", slices.Clone(julia.NeedsEnv)
	removed := map[string]*string{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(given)), readByJulia, p.variablesRead())))) {
		value, isGiven := given[name]
		if inherited := install.Getenv(p.session.config.Env, name); !isGiven {
			// A folder of this machine, such as HOME, has a counterpart on the reader's.
			if inherited == "" || filepath.IsAbs(inherited) || slices.Contains(julia.NeedsEnv, name) || slices.Contains(p.setByFile, name) {
				continue
			}
			value = &inherited
		}
		switch {
		case value == nil:
			removed[name] = nil
		case secret.MayBeIn(name, *value) || p.masker.Mask(*value) != *value || !isGiven && !plainValue.MatchString(*value):
			julia.NeedsEnv = append(julia.NeedsEnv, name)
		default:
			julia.Env = append(julia.Env, name+"="+*value)
		}
	}
	if len(removed) > 0 {
		text, _ := json.Marshal(removed) // Names and nulls always encode.
		julia.EnvJSON = string(text)
	}
	return request
}

// variablesRead has the names that are spelt out in the selected items, in their setups, and in the files beside a script.
func (p *planner) variablesRead() (names []string) {
	scan := func(text string) {
		if strings.Contains(text, "ENV") {
			for _, match := range readsVariable.FindAllStringSubmatch(text, -1) {
				names = append(names, match[1])
			}
		}
	}
	scanned := map[*suite.Setup]bool{nil: true}
	for _, job := range slices.Concat(p.Selected.Jobs, p.earlier) {
		scan(job.Body.Text)
		scan(job.Skip.Text)
		for _, name := range job.Setups {
			if setup := job.Package.Setups[name]; !scanned[setup] {
				scanned[setup] = true
				scan(setup.Body.Text)
			}
		}
		if job.Script != nil {
			scanJuliaFiles(filepath.Dir(job.File), scan)
		}
	}
	return names
}

func scanJuliaFiles(dir string, scan func(text string)) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() && filepath.Ext(entry.Name()) == ".jl" {
			text, _ := textfile.Read(filepath.Join(dir, entry.Name()), maxSourceBytes)
			scan(string(text))
		}
	}
}

func (p *planner) warnOfUnsetVariables() {
	for _, warning := range p.request.Julia.unsetVariables(p.julias[0]) {
		p.warn(warning)
	}
}

// unsetVariables has a warning for each --needs-env that julia does not get.
func (o *JuliaOptions) unsetVariables(julia *install.Julia) (warnings []string) {
	for _, name := range o.NeedsEnv {
		if install.Getenv(julia.Env, name) == "" {
			warnings = append(warnings, fmt.Sprintf("--needs-env: the variable %s is not set, so the tests may behave differently", name))
		}
	}
	return warnings
}
