package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/matrix"
)

// Catalog says where to learn which Julia versions exist.
type Catalog struct {
	VersionDB string `name:"version-db" takes:"path" xor:"catalog" placeholder:"DIR" help:"Read juliaup's versiondb-<triplet>.json files from a folder."`

	Offline bool `name:"offline" xor:"catalog" help:"Use the built-in table of Julia versions, not juliaup's server."`
}

// BuildMatrix makes the matrix of the project at projectPath, which starts from base, with the variants of its settings.
func (c *Catalog) BuildMatrix(ctx context.Context, h *Host, base, projectPath string, options matrix.Options) (*matrix.Matrix, error) {
	dir := filepath.FromSlash(projectPath)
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
	// A bad bound is reported at once, not after waiting for the server.
	if _, err := pkg.JuliaBound(); err != nil {
		return nil, err
	}
	found, err := h.FindSettings(dir)
	if err != nil {
		return nil, err
	}
	found.File.Matrix(&options)
	catalog, outage, err := c.load(ctx, h)
	if err != nil {
		return nil, err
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

func (c *Catalog) load(ctx context.Context, h *Host) (catalog *juliaup.Catalog, warning string, err error) {
	switch {
	case c.VersionDB != "":
		catalog, err = juliaup.ReadFolder(c.VersionDB)
		return catalog, "", err
	case c.Offline:
		catalog, err = juliaup.Builtin()
		return catalog, "", err
	}
	server, err := juliaup.NewServer(h.Getenv("JULIAUP_SERVER"))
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
