package inputs

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the YAML files and the docs")

// generated lists each file's generated regions. A region lies between the comments
// "begin generated: <title>" and "end generated".
var generated = map[string]map[string][]string{
	"action.yml":                           actionRegions(Root),
	"actions/build-matrix/action.yml":      actionRegions(BuildMatrix),
	"actions/run-testitems/action.yml":     actionRegions(RunTestItems),
	"actions/report-ci-results/action.yml": actionRegions(ReportResults),
	".github/workflows/juliaci.yml": {
		"inputs of juliaci.yml":                 workflowInputLines(),
		"workflow-inputs for build-matrix":      handOverLines(BuildMatrix),
		"workflow-inputs for run-testitems":     handOverLines(RunTestItems),
		"workflow-inputs for report-ci-results": handOverLines(ReportResults),
	},
	"docs/workflow.md": {
		"matrix inputs": inputTable(Workflow.Options[:len(matrixOptions)]),
		"other inputs":  inputTable(Workflow.Options[len(matrixOptions):]),
	},
	"docs/actions.md": {
		"inputs of build-matrix":       inputTable(optionsBeyond(BuildMatrix, Matrix)),
		"outputs of build-matrix":      outputTable(BuildMatrix),
		"inputs of run-testitems":      inputTable(RunTestItems.Options),
		"outputs of run-testitems":     outputTable(RunTestItems),
		"inputs of report-ci-results":  inputTable(ReportResults.Options),
		"outputs of report-ci-results": outputTable(ReportResults),
		"inputs of run-and-report":     inputTable(optionsBeyond(Root, RunTestItems)),
		"outputs of run-and-report":    outputTable(Root),
	},
}

func TestGeneratedPartsAreCurrent(t *testing.T) {
	for name, regions := range generated {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join("..", "..", "..", name)
			current, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			wanted := string(current)
			for title, lines := range regions {
				wanted = fillRegion(t, wanted, title, lines)
			}
			if *update {
				if err := os.WriteFile(file, []byte(wanted), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(wanted, string(current)); diff != "" {
				t.Errorf("out of date; run go generate ./internal/action/inputs (-declared +file):\n%s", diff)
			}
		})
	}
}

func fillRegion(t *testing.T, content, title string, lines []string) string {
	region := regexp.MustCompile(`(?m)^( *)(?:#|<!--) begin generated: ` + regexp.QuoteMeta(title) + `(?: -->)?\n((?s:.*?))^ *(?:#|<!--) end generated`)
	at := region.FindStringSubmatchIndex(content)
	if at == nil {
		t.Fatalf("no region %q", title)
	}
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(content[at[2]:at[3]] + line + "\n")
	}
	return content[:at[4]] + body.String() + content[at[5]:]
}

func actionRegions(action *Surface) map[string][]string {
	var inputs, outputs []string
	for _, option := range action.Options {
		if option.Name == token.Name {
			option.Default = "${{ github.token }}"
		}
		inputs = append(inputs, option.Name+":", "  description: "+strconv.Quote(option.Help))
		if option.Default != "" {
			inputs = append(inputs, "  default: "+strconv.Quote(option.Default))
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

func workflowInputLines() []string {
	var lines []string
	for _, option := range Workflow.Options {
		kind, value := "string", strconv.Quote(option.Default)
		if option.Kind.isSwitch && option.Default != "" {
			kind, value = "boolean", option.Default
		}
		lines = append(lines, fmt.Sprintf("%s: {type: %s, default: %s, description: %q}", option.Name, kind, value, option.Help))
	}
	// Prefixed switches are strings, so that they can be left unset.
	return append(lines, prefixedLines(Workflow, `type: string, default: "", `)...)
}

func prefixedLines(surface *Surface, fields string) []string {
	when := map[Trigger]string{DraftPR: "a draft pull request", PR: "a ready pull request", Main: "a push", Manual: "a manual run"}
	var lines []string
	for _, trigger := range Triggers {
		for _, option := range surface.Options {
			if option.PerTrigger {
				lines = append(lines, fmt.Sprintf(`%s%s: {%sdescription: "Its value for %s."}`, trigger.Prefix(), option.Name, fields, when[trigger]))
			}
		}
	}
	return lines
}

// handOverLines blank the action's defaults, which would otherwise win over the workflow's inputs.
func handOverLines(action *Surface) []string {
	lines := []string{"workflow-inputs: ${{ toJSON(inputs) }}"}
	for _, option := range action.Options {
		if option.sharesWithWorkflow() && option.Default != "" {
			lines = append(lines, option.Name+`: ""`)
		}
	}
	return lines
}

func optionsBeyond(surface, known *Surface) []Option {
	return slices.DeleteFunc(slices.Clone(surface.Options), func(option Option) bool {
		_, found := known.Find(option.Name)
		return found
	})
}

func inputTable(options []Option) []string {
	lines := []string{"| Input | Takes | Default | Meaning |", "|---|---|---|---|"}
	for _, option := range options {
		name, value := "`"+option.Name+"`", ""
		if option.PerTrigger {
			name += " †"
		}
		if option.Default != "" {
			value = "`" + option.Default + "`"
		}
		lines = append(lines, fmt.Sprintf("| %s | %s | %s | %s |", name, option.Kind.takes, value, option.Help))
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
