package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/paths"
)

type matrixCommand struct {
	Path     string   `arg:"" optional:"" default:"." help:"The package's folder, or the one that project-path starts from."`
	With     []string `sep:"none" placeholder:"NAME=VALUE" help:"Set a matrix input, such as include-rc-versions=true. It wins over --workflow."`
	Workflow string   `placeholder:"FILE" help:"Take the inputs from the with: block of this workflow."`
	Job      string   `placeholder:"ID" help:"Which job of --workflow to read, if several call jlci."`
	Trigger  *string  `enum:"draft-pr,pr,main,manual-trigger" help:"Apply the inputs with this prefix: ${enum}."`
	Format   string   `enum:"table,json" default:"table" help:"What to print: ${enum}."`
	command.Catalog
}

func (c *matrixCommand) Run(ctx context.Context, h *command.Host) error {
	sources, err := c.sources()
	if err != nil {
		return err
	}
	with, err := c.workflowInputs(h, sources.Flags, sources.Trigger)
	if err != nil {
		return err
	}
	values, err := inputs.Matrix.Resolve(sources.Flags, with, sources.Trigger)
	if err != nil {
		return err
	}
	given := inputs.Matrix.Given(sources.Flags, with, sources.Trigger, nil)
	m, err := c.BuildMatrix(ctx, h, c.Path, values.String("project-path"), sources.MatrixOptions(values, given))
	if err != nil {
		return err
	}
	if c.Format == "table" {
		defer c.noteUnreadWorkflows(h)
		return printMatrix(h, m)
	}
	printWarnings(h, m.Warnings...)
	if m.Notice != "" {
		fmt.Fprintln(h.Stderr, m.Notice)
	}
	encoder := json.NewEncoder(h.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(m.Legs)
}

func (c *matrixCommand) sources() (caller.Sources, error) {
	sources := caller.Sources{Flags: map[string]string{}, Workflow: c.Workflow, Job: c.Job}
	for _, entry := range c.With {
		name, value, ok := strings.Cut(entry, "=")
		if !ok {
			return sources, fmt.Errorf("--with %q: expected NAME=VALUE", entry)
		}
		sources.Flags[strings.ToLower(name)] = value
	}
	if c.Trigger != nil {
		sources.Trigger = inputs.Trigger(*c.Trigger)
	}
	return sources, nil
}

func (c *matrixCommand) workflowInputs(h *command.Host, given map[string]string, trigger inputs.Trigger) (map[string]string, error) {
	if c.Workflow == "" {
		if c.Job != "" {
			return nil, errors.New("--job needs --workflow")
		}
		return nil, nil
	}
	call, err := caller.ReadCall(c.Workflow, c.Job)
	if err != nil {
		return nil, err
	}
	for _, name := range call.Computed {
		option, isMatrixInput := inputs.Matrix.Find(name)
		applies := slices.Contains([]string{option.Name, trigger.Prefix() + option.Name}, name)
		if isMatrixInput && applies && given[name] == "" && given[option.Name] == "" {
			printWarnings(h, matrix.Warning{
				Place:   matrix.Place{File: c.Workflow},
				Message: name + " is an expression that only GitHub can evaluate, and is taken as unset; give its value with --with.",
			})
		}
	}
	return call.With, nil
}

// noteUnreadWorkflows keeps the default matrix from being taken for that of the package's own workflow.
func (c *matrixCommand) noteUnreadWorkflows(h *command.Host) {
	dir, err := paths.Real(c.Path)
	if c.Workflow != "" || err != nil {
		return
	}
	root := h.RepositoryRoot(dir)
	projectPath, _ := filepath.Rel(root, paths.Folder(dir))
	for _, file := range workflowsTesting(filepath.Join(root, ".github", "workflows"), projectPath) {
		fmt.Fprintf(h.Stderr, "note: this is without the inputs of your workflow; for those, add --workflow %s\n", paths.FromWorkingFolder(file))
	}
}

func printMatrix(h *command.Host, m *matrix.Matrix) error {
	_, err := io.WriteString(h.Stdout, m.Text())
	printWarnings(h, m.Warnings...)
	return err
}

func printWarnings(h *command.Host, warnings ...matrix.Warning) {
	for _, warning := range warnings {
		fmt.Fprintf(h.Stderr, "warning: %s\n", warning)
	}
}
