package migrate

import "gopkg.in/yaml.v3"

// expandSciML turns a call of SciML's reusable test workflow into the steps that it stands for.
func (j *job) expandSciML() {
	if !j.uses("SciML/.github/.github/workflows/tests.yml") {
		return
	}
	unused := values{}
	setup, test := j.addStep(setupJulia), j.addStep(runtest)
	j.addStep(codecov)
	j.RunsOn = yaml.Node{Kind: yaml.ScalarNode, Value: "ubuntu-latest", Line: j.line}
	for name, node := range j.With {
		switch name {
		case "julia-version":
			setup.With["version"] = node
		case "julia-arch":
			setup.With["arch"] = node
		case "os":
			j.RunsOn = node
		case "group":
			test.Env["GROUP"] = node
		case "project", "coverage":
			test.With[name] = node
		case "julia-runtest-depwarn":
			test.With["depwarn"] = node
		case "continue-on-error":
			j.ContinueOnError = node
		default:
			unused[name] = node
		}
	}
	j.With, j.nightlyMayFail = unused, true
}

func (j *job) addStep(uses string) *step {
	s := &step{usage: usage{Uses: uses, With: values{}, Env: values{}, line: j.line}}
	j.Steps = append(j.Steps, s)
	return s
}
