package action

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/session"
	"github.com/jlci/jlci/internal/suite"
)

// selectProject narrows a run to the package that the input project names, as Pkg.test tests no package below it.
func (a *action) selectProject(ctx context.Context, run *command.Run) error {
	pkg, err := findPackage(run.SearchedPaths()[0], a.inputs.String("project") == inputs.NearestProject)
	if err != nil {
		return fmt.Errorf("input project: %w", err)
	}
	s := session.New(a.SessionConfig())
	defer s.Close(ctx)
	query := option.Defaults[session.Query]()
	query.Paths, query.Runtests = run.Paths, run.Runtests
	listing, err := s.List(ctx, query)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(listing.Suite.Jobs, func(job *suite.Job) bool { return job.Package.Name != pkg.Name }) {
		return nil
	}
	filter := "package_name == " + strings.ReplaceAll(strconv.Quote(pkg.Name), "$", `\$`)
	if own := run.Selection.Filter; own != "" {
		filter += " && begin\n" + own + "\nend"
	}
	run.Selection.Filter, a.Given["filter"] = filter, true
	return nil
}

func findPackage(path string, orAbove bool) (*project.Project, error) {
	dir, err := paths.Real(path)
	if err != nil {
		return nil, err
	}
	for above := dir; orAbove && above != filepath.Dir(above); above = filepath.Dir(above) {
		if project.File(above) != "" {
			dir = above
			break
		}
	}
	pkg, err := project.Load(dir)
	if err == nil && !pkg.IsPackage() {
		return nil, fmt.Errorf("%s has no name and uuid, so it is not a package; give the folder of the package to test", pkg.File)
	}
	return pkg, err
}
