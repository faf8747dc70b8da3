package cli

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/github/migrate"
)

// The text of the workflow that jlci init writes.

// tagBotComment makes the registry notify the repository of a release: it looks for this text in the workflows.
const tagBotComment = "# Runs JuliaRegistries/TagBot. Keep this comment: the registry looks for that name."

const callerTemplate = `name: %s

on:
%s
jobs:
  julia-ci:
%s    permissions:
      contents: write # docs, tags and releases
      statuses: write # the link to the docs
      pull-requests: write # TagBot's release branches, and pr-comment
      issues: read # TagBot's release notes
      actions: read # the baseline
    secrets:
      codecov_token: ${{ secrets.%s }}
      documenter_key: ${{ secrets.DOCUMENTER_KEY }}
`

// callerNames names a workflow after its package's folder, so that each package of a monorepo can have one.
func callerNames(projectPath string) (fileName, title string) {
	if projectPath == "." {
		return "juliaci.yml", "Julia CI"
	}
	slug := regexp.MustCompile(`[^\pL\pN_]+`).ReplaceAllString(projectPath, "-")
	return "juliaci-" + slug + ".yml", "Julia CI for " + slug
}

func callerWorkflow(uses, projectPath string, plan *migrate.Plan) string {
	_, title := callerNames(projectPath)
	with := map[string]string{}
	maps.Copy(with, plan.With)
	if projectPath != "." {
		with["project-path"] = projectPath
	}
	tagBot := with["tagbot"] != "false"
	job := "    uses: " + uses + "\n" + withBlock(with)
	if tagBot {
		job = "    " + tagBotComment + "\n" + job
	}
	return fmt.Sprintf(callerTemplate, title, onBlock(plan.Triggers, tagBot), job, cmp.Or(plan.CodecovSecret, "CODECOV_TOKEN")) + testEnvBlock(plan.TestSecrets)
}

// testEnvBlock takes the name of a secret for each variable.
func testEnvBlock(secrets map[string]string) string {
	if len(secrets) == 0 {
		return ""
	}
	text := "      test_env: |\n"
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		text += "        " + name + "=${{ secrets." + secrets[name] + " }}\n"
	}
	return text
}

// withBlock gives each input the type that the reusable workflow declares for it.
func withBlock(with map[string]string) string {
	if len(with) == 0 {
		return ""
	}
	text := "    with:\n"
	for _, input := range inputs.Workflow.Inputs {
		value, given := with[input.Name]
		if !given {
			continue
		}
		if !input.IsBoolean() {
			value = yamlString(value)
		}
		text += "      " + input.Name + ": " + value + "\n"
	}
	return text
}

func onBlock(triggers *migrate.Triggers, tagBot bool) string {
	triggers = cmp.Or(triggers, &migrate.Triggers{
		Push: map[string][]string{"branches": {"main", "master"}, "tags": {"*"}}, PullRequest: map[string][]string{},
	})
	var lines []string
	if triggers.Push != nil {
		lines = append(lines, strings.TrimSuffix("push: "+yamlLists(triggers.Push), " {}"))
	}
	if triggers.PullRequest != nil {
		filters := maps.Clone(triggers.PullRequest)
		filters["types"] = migrate.PullRequestTypes
		lines = append(lines, "pull_request: "+yamlLists(filters))
	}
	if triggers.MergeGroup {
		lines = append(lines, "merge_group:")
	}
	if len(triggers.Crons) > 0 {
		lines = append(lines, "schedule:")
	}
	for _, cron := range triggers.Crons {
		lines = append(lines, "  - cron: "+yamlString(cron))
	}
	features := "DocDeploy, LintAndTest"
	if tagBot {
		lines, features = append(lines, "issue_comment: {types: [created]}"), features+", TagBot"
	}
	lines = append(lines, "workflow_dispatch: {inputs: {feature: {type: choice, options: ["+features+"]}}}")
	return "  " + strings.Join(lines, "\n  ") + "\n"
}

func yamlLists(lists map[string][]string) string {
	plain := regexp.MustCompile(`^(main|master|` + strings.Join(migrate.PullRequestTypes, "|") + `)$`)
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		items := slices.Clone(lists[key])
		for i, item := range items {
			if !plain.MatchString(item) {
				items[i] = yamlString(item)
			}
		}
		entries = append(entries, key+": ["+strings.Join(items, ", ")+"]")
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// yamlString relies on Go's escapes being among YAML's. Single quotes keep JSON readable.
func yamlString(text string) string {
	if strings.Contains(text, `"`) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text)
}
