package inputs

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/jlci/jlci/internal/regiontest"
)

// files has the lines of each generated region, by its file and its title.
var files = map[string]map[string][]string{
	"action.yml":                           actionRegions(Root),
	"actions/build-matrix/action.yml":      actionRegions(BuildMatrix),
	"actions/run-testitems/action.yml":     actionRegions(RunTestItems),
	"actions/precompile/action.yml":        actionRegions(Precompile),
	"actions/report-ci-results/action.yml": actionRegions(ReportResults),
	".github/workflows/juliaci.yml": {
		"inputs of juliaci.yml":                 workflowInputLines(),
		"workflow-inputs for build-matrix":      handOverLines(BuildMatrix),
		"workflow-inputs for run-testitems":     handOverLines(RunTestItems),
		"workflow-inputs for report-ci-results": handOverLines(ReportResults),
	},
	"docs/reference/inputs.md": {
		"matrix inputs":                inputTable(Workflow.Inputs[:len(matrixInputs)]),
		"other inputs":                 inputTable(Workflow.Inputs[len(matrixInputs):]),
		"inputs of build-matrix":       inputTable(inputsBeyond(BuildMatrix, Matrix)),
		"outputs of build-matrix":      outputTable(BuildMatrix),
		"inputs of run-testitems":      inputTable(RunTestItems.Inputs),
		"outputs of run-testitems":     outputTable(RunTestItems),
		"outputs of precompile":        outputTable(Precompile),
		"inputs of report-ci-results":  inputTable(ReportResults.Inputs),
		"outputs of report-ci-results": outputTable(ReportResults),
		"inputs of run-and-report":     inputTable(inputsBeyond(Root, RunTestItems)),
		"outputs of run-and-report":    outputTable(Root),
	},
}

func TestGeneratedPartsAreCurrent(t *testing.T) {
	for name, regions := range files {
		t.Run(name, func(t *testing.T) {
			regiontest.Check(t, "../../../"+name, regions)
		})
	}
}

func actionRegions(action *Surface) map[string][]string {
	var inputs, outputs []string
	for _, input := range action.Inputs {
		if input.Name == token.Name {
			input.Default = "${{ github.token }}"
		}
		inputs = append(inputs, input.Name+":", "  description: "+strconv.Quote(helpOf(input)))
		if input.declaredDefault() != "" {
			inputs = append(inputs, "  default: "+strconv.Quote(input.Default))
		}
	}
	inputs = append(inputs, prefixedLines(action, "")...)
	for _, output := range action.Outputs {
		source := "jlci.outputs." + output.Name
		if output.From != "" {
			source = output.From
		}
		outputs = append(outputs, output.Name+":", "  description: "+strconv.Quote(output.Help), "  value: ${{ steps."+source+" }}")
	}
	return map[string][]string{"inputs of " + action.Name: inputs, "outputs of " + action.Name: outputs}
}

// helpOf gives the default that the YAML leaves out.
func helpOf(input Input) string {
	if input.declaredDefault() != input.Default {
		return input.Help + " Empty takes the settings file's, or else " + input.Default + "."
	}
	return input.Help
}

func workflowInputLines() []string {
	var lines []string
	for _, input := range Workflow.Inputs {
		kind, value, help := "string", strconv.Quote(input.declaredDefault()), helpOf(input)
		if input.IsBoolean() {
			kind, value, help = "boolean", input.Default, input.Help
		}
		lines = append(lines, fmt.Sprintf("%s: {type: %s, default: %s, description: %q}", input.Name, kind, value, help))
	}
	// Prefixed switches are strings, so that they can be left unset.
	return append(lines, prefixedLines(Workflow, `type: string, default: "", `)...)
}

func prefixedLines(surface *Surface, fields string) []string {
	when := map[Trigger]string{DraftPR: "a draft pull request", PR: "a ready pull request", Main: "a push", Manual: "a manual run"}
	var lines []string
	for _, trigger := range Triggers {
		for _, input := range surface.Inputs {
			if input.PerTrigger {
				lines = append(lines, fmt.Sprintf(`%s%s: {%sdescription: "Its value for %s."}`, trigger.Prefix(), input.Name, fields, when[trigger]))
			}
		}
	}
	return lines
}

// handOverLines blank the action's defaults, which would otherwise win over the workflow's inputs.
func handOverLines(action *Surface) []string {
	lines := []string{"workflow-inputs: ${{ toJSON(inputs) }}"}
	for _, input := range action.Inputs {
		if input.sharesWithWorkflow() && input.declaredDefault() != "" {
			lines = append(lines, input.Name+`: ""`)
		}
	}
	return lines
}

func inputsBeyond(surface, known *Surface) []Input {
	return slices.DeleteFunc(slices.Clone(surface.Inputs), func(input Input) bool {
		_, found := known.Find(input.Name)
		return found
	})
}

func inputTable(inputs []Input) []string {
	lines := []string{"| Input | Takes | Default | Meaning |", "|---|---|---|---|"}
	for _, input := range inputs {
		name, value := "`"+input.Name+"`", ""
		if input.PerTrigger {
			name += " †"
		}
		if input.Default != "" {
			value = "`" + input.Default + "`"
		}
		lines = append(lines, fmt.Sprintf("| %s | %s | %s | %s |", name, input.Kind.Takes, value, regiontest.Markdown(input.Help)))
	}
	return lines
}

func outputTable(action *Surface) []string {
	lines := []string{"| Output | Holds |", "|---|---|"}
	for _, output := range action.Outputs {
		lines = append(lines, fmt.Sprintf("| `%s` | %s |", output.Name, output.Help))
	}
	return lines
}

// declaredDefault is its default in YAML. GitHub fills that in, which would hide that the input was left to the settings file.
func (in Input) declaredDefault() string {
	if in.setting != "" {
		return ""
	}
	return in.Default
}
