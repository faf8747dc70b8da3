package inputs

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	juliaproject "github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/option"
)

// The inputs of julia-actions/julia-runtest that no option declares.

// NearestProject is Julia's name for the project in a folder, or else in the nearest one above it.
const NearestProject = "@."

var project = Input{
	Name: "project", Help: "The one package to test, without the packages below it.",
	// Any other name with an @ is a shared environment, which has no tests.
	Kind: option.Kind{Takes: "a package's folder, or @.", Accepts: func(value string) bool { return value == NearestProject || value[0] != '@' }},
}

// runtestInputs are the same in the actions and the workflow.
var runtestInputs = []Input{
	{Name: "test_args", setting: "test-arg", Kind: shellWords, Help: "The tests' `ARGS`."},
	{Name: "prefix", Kind: shellWords, Help: "A command to run jlci under, such as `xvfb-run -a`."},
	{Name: "allow_reresolve", setting: "no-reresolve", Default: "true", Kind: option.Switch, Help: "Resolve again if the tests' dependencies do not fit the package's versions."},
	aliasOf((&Surface{Inputs: inputsOf(runOptions)}).mustFind("check-bounds"), "check_bounds"),
	aliasOf(forceLatest, "force_latest_compatible_version").withHelp(forceLatest.Help + " Empty is `auto`."),
}

// annotate ignores the workflow's, which is for the report: each leg would repeat its annotations.
var annotate = func() Input {
	alias := aliasOf(annotations, "annotate")
	alias.ignoresWorkflow = true
	return alias
}()

// aliasOf has no default, so that it counts only where it is given.
func aliasOf(in Input, name string) Input {
	return Input{Name: name, Kind: in.Kind, Help: "julia-runtest's name for `" + in.Name + "`.", aliasOf: in.Name, setting: in.setting}
}

func (in Input) withHelp(text string) Input {
	in.Help = text
	return in
}

func (s *Surface) mustFind(name string) Input {
	input, found := s.Find(name)
	if !found {
		panic("undeclared input " + name)
	}
	return input
}

// applyAliases gives each input the value of its other name. GitHub fills in defaults, so an input that has its
// default cannot be told from one that was left out, and gives way.
func (s *Surface) applyAliases(values Values) error {
	for _, alias := range s.Inputs {
		name, value := alias.aliasOf, values[alias.Name]
		if alias.Name == project.Name && value != "" && value != NearestProject {
			name, value = s.pathInput(), ProjectFolder(value)
			values[name] = ProjectFolder(values[name])
		}
		input, declared := s.Find(name)
		if !declared || value == "" {
			continue
		}
		if own := values[name]; own != input.Default && own != value {
			return fmt.Errorf("input %s is %q and input %s is %q; they set the same thing, so give only one", alias.Name, values[alias.Name], name, own)
		}
		values[name] = value
	}
	return nil
}

func (s *Surface) pathInput() string {
	if _, found := s.Find("test-path"); found {
		return "test-path"
	}
	return "project-path"
}

// ProjectFolder is the folder that a value of Julia's --project names, which may be its project file.
func ProjectFolder(value string) string {
	if slices.Contains(juliaproject.FileNames, filepath.Base(value)) {
		value = filepath.Dir(value)
	}
	return filepath.ToSlash(filepath.Clean(cmp.Or(strings.TrimSpace(value), ".")))
}

// PackageFolder is the folder of the package that a workflow tests, given its inputs project and project-path.
func PackageFolder(project, projectPath string) string {
	if project == "" || project == NearestProject {
		return ProjectFolder(projectPath)
	}
	return ProjectFolder(project)
}
