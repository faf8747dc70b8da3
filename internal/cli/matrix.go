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
	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/matrix"
)

type matrixCommand struct {
	Path     string   `arg:"" optional:"" default:"." help:"The package's folder, or the one that project-path starts from."`
	With     []string `sep:"none" placeholder:"NAME=VALUE" help:"Set a matrix input, such as include-rc-versions=true. It wins over --workflow."`
	Workflow string   `placeholder:"FILE" help:"Take the inputs from the with: block of this workflow."`
	Job      string   `placeholder:"ID" help:"Which job of --workflow to read, if several call jlci."`
	Trigger  *string  `enum:"draft-pr,pr,main,manual-trigger" help:"Apply the inputs with this prefix: ${enum}."`
	Format   string   `enum:"table,json" default:"table" help:"What to print: ${enum}."`
	catalogFlags
}

func (c *matrixCommand) Run(ctx context.Context, h *host) error {
	sources, err := c.sources()
	if err != nil {
		return err
	}
	values, err := c.inputs(h, sources.flags, sources.trigger)
	if err != nil {
		return err
	}
	m, err := c.buildMatrix(ctx, h, c.Path, values, sources)
	if err != nil {
		return err
	}
	if c.Format == "table" {
		return printMatrix(h, m)
	}
	printWarnings(h, m.Warnings...)
	if m.Notice != "" {
		fmt.Fprintln(h.stderr, m.Notice)
	}
	encoder := json.NewEncoder(h.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(m.Legs)
}

func (c *matrixCommand) sources() (inputSources, error) {
	sources := inputSources{flags: map[string]string{}, workflow: c.Workflow, job: c.Job}
	for _, entry := range c.With {
		name, value, ok := strings.Cut(entry, "=")
		if !ok {
			return sources, fmt.Errorf("--with %q: expected NAME=VALUE", entry)
		}
		sources.flags[strings.ToLower(name)] = value
	}
	if c.Trigger != nil {
		sources.trigger = inputs.Trigger(*c.Trigger)
	}
	return sources, nil
}

func (c *matrixCommand) inputs(h *host, given map[string]string, trigger inputs.Trigger) (inputs.Values, error) {
	if c.Workflow == "" {
		if c.Job != "" {
			return nil, errors.New("--job needs --workflow")
		}
		return inputs.Matrix.Resolve(given, nil, trigger)
	}
	call, err := readWorkflowCall(c.Workflow, c.Job)
	if err != nil {
		return nil, err
	}
	for _, name := range call.computed {
		option, isMatrixInput := inputs.Matrix.Find(name)
		applies := slices.Contains([]string{option.Name, trigger.Prefix() + option.Name}, name)
		if isMatrixInput && applies && given[name] == "" && given[option.Name] == "" {
			printWarnings(h, matrix.Warning{
				Place:   matrix.Place{File: c.Workflow},
				Message: name + " is an expression that only GitHub can evaluate, and is taken as unset; give its value with --with.",
			})
		}
	}
	return inputs.Matrix.Resolve(given, call.with, trigger)
}

func printMatrix(h *host, m *matrix.Matrix) error {
	_, err := io.WriteString(h.stdout, m.Text())
	printWarnings(h, m.Warnings...)
	return err
}

func printWarnings(h *host, warnings ...matrix.Warning) {
	for _, warning := range warnings {
		fmt.Fprintf(h.stderr, "warning: %s\n", warning)
	}
}

// catalogFlags say where to learn which Julia versions exist.
type catalogFlags struct {
	VersionDB string `name:"version-db" xor:"catalog" placeholder:"DIR" help:"Read juliaup's versiondb-<triplet>.json files from a folder."`
	Offline   bool   `xor:"catalog" help:"Use the built-in table of Julia versions, not juliaup's server."`
}

// buildMatrix makes the matrix of the project at the input project-path, which starts from base.
func (f *catalogFlags) buildMatrix(ctx context.Context, h *host, base string, values inputs.Values, sources inputSources) (*matrix.Matrix, error) {
	dir := filepath.FromSlash(values.String("project-path"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(base, dir)
	}
	if project.File(filepath.Dir(dir)) == dir {
		dir = filepath.Dir(dir)
	}
	pkg, err := project.Load(dir)
	if errors.Is(err, project.ErrNotFound) {
		return nil, fmt.Errorf("%w; give the package's folder (in a workflow, as project-path)", err)
	}
	if err != nil {
		return nil, err
	}
	// A bad bound is told at once, not after waiting for the server.
	if _, err := pkg.JuliaBound(); err != nil {
		return nil, err
	}
	catalog, outage, err := f.catalog(ctx, h)
	if err != nil {
		return nil, err
	}
	options := matrix.Options{
		IsOn: values.Bool, AllowFailure: values.String("allow-failure"), Shards: values.Int("shards"), Labels: values.Labels(),
		Locate: func(input string) matrix.Place { return sources.locate(input, values.String(input)) },
	}
	m, err := matrix.Build(pkg, options, catalog)
	if err != nil {
		// An outdated table may be the cause.
		return nil, errors.New(strings.TrimSpace(err.Error() + "\n" + outage))
	}
	if outage != "" {
		m.Warnings = slices.Insert(m.Warnings, 0, matrix.Warning{Message: outage})
	}
	return m, nil
}

func (f *catalogFlags) catalog(ctx context.Context, h *host) (catalog *juliaup.Catalog, warning string, err error) {
	switch {
	case f.VersionDB != "":
		catalog, err = juliaup.ReadFolder(f.VersionDB)
		return catalog, "", err
	case f.Offline:
		catalog, err = juliaup.Builtin()
		return catalog, "", err
	}
	server, err := juliaup.NewServer(h.getenv("JULIAUP_SERVER"))
	if err != nil {
		return nil, "", err
	}
	catalog, outage := server.Fetch(ctx)
	if outage == nil || ctx.Err() != nil {
		return catalog, "", ctx.Err()
	}
	if catalog, err = juliaup.Builtin(); err != nil {
		return nil, "", err
	}
	warning = fmt.Sprintf("juliaup's server gave no versions (%v). The built-in table of %s is used, which lacks any Julia released since.", outage, catalog.Date)
	return catalog, warning, nil
}
