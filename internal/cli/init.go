package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/paths"
)

type initCommand struct {
	Path string `arg:"" optional:"" default:"." help:"The package's folder."`
	Uses string `placeholder:"OWNER/jlci@REF" help:"The repository and ref of jlci to call. A release knows its own."`
	command.Catalog
}

// tagBotComment makes the registry notify the repository of a release: it looks for this text in the workflows.
const tagBotComment = "# Runs JuliaRegistries/TagBot. Keep this comment: the registry looks for that name."

const callerTemplate = `name: %s

on:
  push: {branches: [main, master], tags: ["*"]}
  pull_request: {types: [opened, synchronize, reopened, ready_for_review, converted_to_draft]}
  issue_comment: {types: [created]}
  workflow_dispatch: {inputs: {feature: {type: choice, options: [DocDeploy, LintAndTest, TagBot]}}}

jobs:
  julia-ci:
    ` + tagBotComment + `
    uses: %s
%s    permissions:
      contents: write # docs, tags and releases
      statuses: write # the link to the docs
      pull-requests: write # TagBot's release branches, and pr-comment
      issues: read # TagBot's release notes
      actions: read # the baseline
    secrets:
      codecov_token: ${{ secrets.CODECOV_TOKEN }}
      documenter_key: ${{ secrets.DOCUMENTER_KEY }}
`

func (c *initCommand) Run(ctx context.Context, h *command.Host) error {
	uses, err := workflowReference(cmp.Or(c.Uses, releaseUses))
	if err != nil {
		return err
	}
	dir, err := paths.Real(c.Path)
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; give the package's folder", c.Path)
	}
	root := h.RepositoryRoot(dir)
	projectPath, err := filepath.Rel(root, dir)
	if err != nil {
		return err
	}
	name, content := callerWorkflow(uses, filepath.ToSlash(projectPath))
	file := filepath.Join(root, ".github", "workflows", name)
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists, and is left as it is; to switch it to jlci, give its job these lines:\n    %s\n    uses: %s", file, tagBotComment, uses)
	}
	defaults, err := inputs.Matrix.Resolve(nil, nil, inputs.NoTrigger)
	if err != nil {
		return err
	}
	m, err := c.BuildMatrix(ctx, h, c.Path, defaults.String("project-path"), caller.Sources{}.MatrixOptions(defaults))
	if err != nil {
		return err
	}
	for _, other := range workflowsTesting(filepath.Dir(file), projectPath) {
		m.Warnings = append(m.Warnings, matrix.Warning{Message: other + " also tests this package; remove one of the two workflows, or every test runs twice."})
	}
	if err := createFile(file, content); err != nil {
		return err
	}
	fmt.Fprintf(h.Stdout, "Wrote %s. Commit and push it to get this matrix.\n\n", file)
	return printMatrix(h, m)
}

// workflowReference turns OWNER/jlci@REF into the value of a job's uses key.
func workflowReference(uses string) (string, error) {
	if uses == "" {
		return "", errors.New("this build of jlci is not a release, so it does not know where jlci is hosted; give --uses OWNER/jlci@REF")
	}
	if !regexp.MustCompile(`^\w[\w-]*/[\w.-]+@[\w./+-]+$`).MatchString(uses) {
		return "", fmt.Errorf("--uses %q: expected OWNER/jlci@REF, where REF is a tag, branch or commit", uses)
	}
	return strings.Replace(uses, "@", caller.ReusableWorkflow+"@", 1), nil
}

// callerWorkflow names a workflow after its package's folder, so that each package of a monorepo can have one.
func callerWorkflow(uses, projectPath string) (fileName, content string) {
	if projectPath == "." {
		return "juliaci.yml", fmt.Sprintf(callerTemplate, "Julia CI", uses, "")
	}
	slug := regexp.MustCompile(`[^\pL\pN_]+`).ReplaceAllString(projectPath, "-")
	with := fmt.Sprintf("    with:\n      project-path: %q\n", projectPath)
	return "juliaci-" + slug + ".yml", fmt.Sprintf(callerTemplate, "Julia CI for "+slug, uses, with)
}

// workflowsTesting lists the workflows in dir that already call a juliaci.yml for projectPath.
func workflowsTesting(dir, projectPath string) []string {
	var files []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		calls, _ := caller.FindCalls(file) // what cannot be read is no workflow
		for _, with := range calls {
			if filepath.Clean(with["project-path"].Value) == projectPath {
				files = append(files, file)
				break
			}
		}
	}
	return files
}

// createFile never replaces a file, and leaves none behind if it fails.
func createFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), fs.ModePerm); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
