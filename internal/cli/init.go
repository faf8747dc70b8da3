package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/github/migrate"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
)

const freshHint = "These legs come from the existing workflows; --fresh takes the defaults"

type initCommand struct {
	Path  string `arg:"" optional:"" default:"." help:"The package's folder."`
	Uses  string `placeholder:"OWNER/jlci@REF" help:"The repository and ref of jlci to call. A release knows its own."`
	Fresh bool   `help:"Write the default workflow, and carry nothing over from the existing ones."`
	command.Catalog
}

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
	name, _ := callerNames(filepath.ToSlash(projectPath))
	file := filepath.Join(root, ".github", "workflows", name)
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists, and is left as it is; if it does not call jlci yet, give its job these lines:\n    %s\n    uses: %s", file, tagBotComment, uses)
	}
	if strings.Contains(projectPath, "${{") {
		return fmt.Errorf("GitHub would take the ${{ in %s for an expression; rename the folder", projectPath)
	}
	plan := &migrate.Plan{}
	// BuildMatrix says what is wrong with a folder that has no project.
	if !c.Fresh && project.File(dir) != "" {
		if plan, err = migrate.Read(root, filepath.ToSlash(projectPath)); errors.As(err, new(*migrate.MatrixError)) {
			return fmt.Errorf("%w\n%s", err, freshHint)
		} else if err != nil {
			return err
		}
	}
	settings, err := placeSettings(h, dir, plan)
	if err != nil {
		return err
	}
	// The settings come first, so that the matrix is made from the file as CI will read it.
	if err := settings.write(); err != nil {
		return err
	}
	m, err := c.matrixOf(ctx, h, plan)
	if err == nil {
		for _, other := range workflowsTesting(filepath.Dir(file), projectPath) {
			m.Warnings = append(m.Warnings, matrix.Warning{Message: other + " also tests this package; remove one of the two workflows, or every test runs twice."})
		}
		err = createFile(file, callerWorkflow(uses, filepath.ToSlash(projectPath), plan))
	}
	if err != nil {
		return errors.Join(err, settings.takeBack())
	}
	if settings.isNew {
		fmt.Fprintf(h.Stdout, "Wrote %s and %s. Commit and push them to get this matrix.\n\n", file, settings.path)
	} else {
		fmt.Fprintf(h.Stdout, "Wrote %s. Commit and push it to get this matrix.\n\n", file)
	}
	err = printMatrix(h, m)
	settings.printAdvice(h.Stdout)
	printPlan(h.Stdout, plan, m, settings.isLeftToUser())
	return err
}

func (c *initCommand) matrixOf(ctx context.Context, h *command.Host, plan *migrate.Plan) (*matrix.Matrix, error) {
	values, err := inputs.Matrix.Resolve(nil, plan.With, inputs.NoTrigger)
	if err != nil {
		return nil, err
	}
	options := caller.Sources{}.MatrixOptions(values, inputs.Matrix.Given(nil, plan.With, inputs.NoTrigger, nil))
	m, err := c.BuildMatrix(ctx, h, c.Path, values.String("project-path"), options)
	if err != nil && len(plan.Replaced) > 0 {
		return nil, fmt.Errorf("%w\n%s", err, freshHint)
	}
	return m, err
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

// printPlan says what became of the old workflows, which stay as they are. isUnfinished says that m lacks the plan's settings.
func printPlan(out io.Writer, plan *migrate.Plan, m *matrix.Matrix, isUnfinished bool) {
	if len(plan.Replaced) > 0 {
		fmt.Fprintln(out, "\nIt replaces these jobs, which are left as they are. Remove them once it passes, or they run too.")
	}
	for _, file := range slices.Sorted(maps.Keys(plan.Replaced)) {
		fmt.Fprintf(out, "  %s: %s\n", file, strings.Join(plan.Replaced[file], ", "))
	}
	if plan.OldLegs > 0 && len(m.Legs) < plan.OldLegs && !isUnfinished {
		fmt.Fprintf(out, "They have %s. Legs with the same Julia, platform and settings are one leg now.\n", result.Plural(plan.OldLegs, "leg"))
	}
	if len(plan.Notes) > 0 {
		fmt.Fprintln(out, "\nNot carried over:")
	}
	for _, note := range plan.Notes {
		fmt.Fprintf(out, "  %s\n", note)
	}
}

// workflowsTesting lists the workflows in dir that already call a juliaci.yml for projectPath.
func workflowsTesting(dir, projectPath string) []string {
	var files []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		calls, _ := caller.FindCalls(file) // what cannot be read is no workflow
		for _, with := range calls {
			if inputs.PackageFolder(with["project"].Value, with["project-path"].Value) == filepath.ToSlash(projectPath) {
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
