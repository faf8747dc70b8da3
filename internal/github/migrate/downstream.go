package migrate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/action/inputs"
)

// Jobs that check out another repository, and run its tests against this package.

// arguments matches those of a Julia call, with their parentheses.
const arguments = `\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`

var (
	repositoryName = regexp.MustCompile(`^\w[\w-]*/[\w.-]+$`)
	revisionName   = regexp.MustCompile(`^\w[\w./+-]*$`)
	juliaComment   = regexp.MustCompile(`(?m)^((?:[^"#\n]|"[^"\n]*")*)#.*$`)
	developCall    = regexp.MustCompile(`Pkg\.develop` + arguments)
	testCall       = regexp.MustCompile(`Pkg\.test(` + arguments + `)`)
	setsVariable   = regexp.MustCompile(`ENV\["(\w+)"\] *= *"([^"\\$]*)"`)
	literalString  = regexp.MustCompile(`"([^"\\$]*)"`)
	literalList    = regexp.MustCompile(`\b(test_args|julia_args) *= *\[((?:\s*"[^"\\$]*"\s*,?)*)\s*\]`)
	usualArguments = regexp.MustCompile(`^\(\s*"\w+"|\bcoverage *= *(?:true|false)|[\s,;()]`)
	// usualDownstream is what jlci does too: it develops, tests, and skips a package that cannot be resolved.
	usualDownstream = regexp.MustCompile(`(?:using|import) Pkg|Pkg\.(?:activate|build|develop|instantiate|resolve|status|test|update)` + arguments + `|` +
		setsVariable.String() + `|\w+ isa Pkg\.Resolve\.ResolverError \|\| rethrow\(\)|@(?:info|warn) .*|exit\(0\)|\btry\b|\bcatch(?: \w+)?|\bend\b|` +
		`julia|--(?:project|color)=\S+|-e|[\s;'\\]`)
)

func isOtherCheckout(s *step) bool {
	return s.uses(checkout) && s.With.input("repository").Value != "" && s.With.input("path").Value != ""
}

// mayTestDownstream says which jobs are worth a closer look.
func (j *job) mayTestDownstream() bool {
	return slices.ContainsFunc(j.Steps, isOtherCheckout) && j.runs("Pkg.develop(")
}

func (j *job) isTestStep(s *step) bool {
	return s.uses(runtest) || j.mayTestDownstream() && strings.Contains(s.Run, "Pkg.test(")
}

// scriptOf is a step's script without its comments, or "" if it cannot be evaluated.
func (leg *oldLeg) scriptOf(s *step) string {
	if script, known := leg.contexts.textOf(yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s.Run}); known {
		return juliaComment.ReplaceAllString(script, "$1")
	}
	return ""
}

// readDownstream reports whether the step tests another repository against this package, and if so fills in the leg.
func (m *migration) readDownstream(leg *oldLeg, test *step) bool {
	developing := where(leg.steps(), func(s *step) bool { return m.developsPackage(leg.scriptOf(s)) })
	for _, s := range where(leg.steps(), isOtherCheckout) {
		repository, _ := leg.contexts.textOf(s.With.input("repository"))
		folder, _ := leg.contexts.textOf(s.With.input("path"))
		ref, refIsKnown := leg.contexts.textOf(s.With.input("ref"))
		if len(developing) == 0 || !repositoryName.MatchString(repository) || !leg.testsFolder(test, path.Clean(folder)) {
			continue
		}
		address := "https://github.com/" + repository
		if refIsKnown && revisionName.MatchString(ref) {
			address += "#" + ref
		} else if ref != "" || !refIsKnown {
			m.note(leg.job.at(s.With.input("ref").Line), "The ref could not be carried over, so the default branch is tested. Put it after a # in the variant's downstream.")
		}
		m.noteInputs(leg.job, s, "token", "ssh-key", "submodules", "lfs")
		leg.settings[downstreamKey], m.carried[s] = written{address, leg.job.at(s.line)}, true
		for _, script := range append(developing, test) {
			m.carried[script] = true
			if usualDownstream.ReplaceAllString(leg.scriptOf(script), "") != "" {
				m.note(leg.job.at(script.line), "This script does more than develop the package and test another. The rest is left out; check whether the variant needs it.")
			}
		}
		return true
	}
	return false
}

func (m *migration) developsPackage(script string) bool {
	for _, call := range developCall.FindAllString(script, -1) {
		for _, match := range literalString.FindAllStringSubmatch(strings.ReplaceAll(call, "pwd()", `"."`), -1) {
			if match[1] != "" && path.Clean(match[1]) == m.projectPath {
				return true
			}
		}
	}
	return false
}

// testsFolder reports whether a step tests the package at the top of a folder. A script has to name the folder, and test once.
func (leg *oldLeg) testsFolder(test *step, folder string) bool {
	if folder == "." {
		return false
	}
	if test.uses(runtest) {
		project, known := leg.projectOf(test)
		return known && project == folder
	}
	script := leg.scriptOf(test)
	shell, _ := leg.contexts.textOf(test.Shell)
	names := regexp.MustCompile(`(?:--project=|")(?:\./)?` + regexp.QuoteMeta(folder) + `/?(?:["\s]|$)`)
	return len(testCall.FindAllString(script, -1)) == 1 && names.MatchString(shell+"\n"+script)
}

// readTestCall takes what a script gives Pkg.test, where that is written out.
func (m *migration) readTestCall(leg *oldLeg, test *step) {
	script, at := leg.scriptOf(test), leg.job.at(test.line)
	for _, match := range setsVariable.FindAllStringSubmatch(script, -1) {
		leg.settings[variablePrefix+match[1]] = written{match[2], at}
	}
	given := testCall.FindStringSubmatch(script)[1]
	for _, list := range literalList.FindAllStringSubmatch(given, -1) {
		key := map[string]string{"test_args": "test_args", "julia_args": juliaArgsKey}[list[1]]
		var words []string
		for _, match := range literalString.FindAllStringSubmatch(list[2], -1) {
			flag, value, _ := strings.Cut(match[1], "=")
			input := strings.ReplaceAll(strings.TrimPrefix(flag, "--"), "-", "_")
			if key == juliaArgsKey && runtestDefaults[input] == "yes" && value != "" && inputs.Workflow.Check(map[string]string{input: value}) == nil {
				leg.setInput(input, written{value, at})
			} else {
				words = append(words, "'"+strings.ReplaceAll(match[1], "'", `'\''`)+"'")
			}
		}
		if len(words) > 0 {
			leg.settings[key] = written{strings.Join(words, " "), at}
		}
	}
	if usualArguments.ReplaceAllString(literalList.ReplaceAllString(given, ""), "") != "" {
		m.note(at, "Some arguments of Pkg.test could not be read. Add them to the variant, as test-args or julia-arg.")
	}
}
