package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/suite"
)

type listCommand struct {
	Path    string `arg:"" optional:"" default:"." help:"Folder or file to search."`
	Format  string `enum:"table,json" default:"table" help:"table or json."`
	Compact bool   `help:"Put JSON on one line."`

	Selectors selectorFlags `embed:""`
	Julia     juliaFlags    `embed:""`
}

// listing is what `jlci list --format json` prints.
type listing struct {
	Items            []listedItem       `json:"items"`
	DefinitionErrors []listedDiagnostic `json:"definition_errors"`
	Warnings         []listedDiagnostic `json:"warnings"`
}

type listedItem struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Tags    []string `json:"tags"`
	Setup   []string `json:"setup"`
	Package string   `json:"package"`
}

type listedDiagnostic struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (c *listCommand) Run(ctx context.Context, h *host) error {
	// Nearly all that listing allocates is kept to the end, so collecting early frees little.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	path, err := paths.Real(c.Path)
	if err != nil {
		return err
	}
	suite, err := c.Julia.findItems(ctx, h, path)
	if err != nil {
		return err
	}
	chosen, err := c.choose(ctx, h, suite, path)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	err = interruptible(ctx, func() error { return c.print(h, newListing(path, suite, chosen), len(suite.Jobs)) })
	if err != nil {
		return err
	}
	if len(suite.Errors) > 0 || len(chosen.items) == 0 && !chosen.allowEmpty {
		return errFailed
	}
	return nil
}

func (c *listCommand) choose(ctx context.Context, h *host, suite *suite.Suite, path string) (*selected, error) {
	env, err := c.Julia.environment(h)
	if err != nil {
		return nil, err
	}
	cache, err := install.CacheDir(env)
	if err != nil && c.Selectors.Failed {
		return nil, err
	}
	return c.Selectors.apply(ctx, selectRequest{
		suite: suite, root: h.repositoryRoot(path), cacheDir: cache,
		julias:   func() ([]*install.Julia, error) { return c.Julia.julias(ctx, h) },
		perJulia: len(c.Julia.JuliaCmd)+len(c.Julia.JuliaupChannel) > 0,
	})
}

// newListing gives paths from dir.
func newListing(dir string, suite *suite.Suite, chosen *selected) listing {
	prefix := dir + string(filepath.Separator)
	relative := func(path string) string {
		if inside, ok := strings.CutPrefix(path, prefix); ok {
			path = inside
		} else if outside, err := filepath.Rel(dir, path); err == nil {
			path = outside
		}
		return filepath.ToSlash(path)
	}
	place := func(diagnostics []result.Diagnostic) []listedDiagnostic {
		listed := make([]listedDiagnostic, len(diagnostics))
		for i, d := range diagnostics {
			listed[i] = listedDiagnostic{relative(filepath.FromSlash(result.URIPath(d.URI))), d.Line, d.Column, d.Message}
		}
		return listed
	}
	items := make([]listedItem, len(chosen.items))
	for i, item := range chosen.items {
		items[i] = listedItem{
			ID: item.ID, Name: item.Name, File: relative(item.File), Line: item.Line,
			Tags: neverNil(item.Tags), Setup: neverNil(item.Setups), Package: item.Package.Name,
		}
	}
	return listing{items, place(suite.Errors), place(slices.Concat(suite.Warnings, chosen.warnings))}
}

// neverNil keeps an empty list from being null in JSON.
func neverNil(names []string) []string {
	if names == nil {
		return []string{}
	}
	return names
}

func (c *listCommand) print(h *host, list listing, found int) error {
	count := fmt.Sprintf("Test items: found %d, selected %d.\n", found, len(list.Items))
	if c.Format == "json" {
		encoder := json.NewEncoder(h.stdout)
		encoder.SetEscapeHTML(false)
		if !c.Compact {
			encoder.SetIndent("", "  ")
		}
		if len(list.Items) == 0 {
			fmt.Fprint(h.stderr, count)
		}
		return encoder.Encode(list)
	}
	if err := writeItemTable(h.stdout, list.Items); err != nil {
		return err
	}
	notes := bufio.NewWriter(h.stderr)
	writeListedDiagnostics(notes, "warning", list.Warnings)
	writeListedDiagnostics(notes, "error", list.DefinitionErrors)
	fmt.Fprint(notes, count)
	return notes.Flush()
}
