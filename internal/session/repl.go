package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
	"github.com/jlci/jlci/internal/seed"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/worker"
)

// ReplRequest asks for a Julia in a package's test environment.
type ReplRequest struct {
	Path string `arg:"" name:"path" takes:"path" optional:"" default:"." help:"A package's folder, a test file, or one item as FILE:LINE or FILE::NAME."`

	Seed string `name:"seed" takes:"seed" placeholder:"N" group:"Running" help:"Give rerun() the random numbers of a run with this seed. Without it jlci picks one."`

	Variant string `name:"variant" setting:"-" group:"Variants" placeholder:"NAME" help:"Use this variant of the settings file."`

	Settings Settings `kong:"-"`

	Julia     JuliaOptions        `embed:"" group:"Julia"`
	Launch    pool.LaunchOptions  `embed:"" group:"Julia"`
	Resolving pool.ResolveOptions `embed:"" group:"Julia"`
}

func (r *ReplRequest) settle() error {
	file := r.Settings.File
	if err := file.CheckVariant(cmp.Or(r.Variant, result.PlainVariant)); err != nil {
		return err
	}
	if file.IsDownstream(r.Variant) {
		return errors.New("repl does not take a downstream package; run it in that package's own folder")
	}
	Apply(r.Settings, r.Variant, r)
	r.Julia.FromFile = file.Variables(r.Variant, false)
	return nil
}

// Repl gives stdio to Julia, and says how that ended. reread is a command that calls Reread, as protocol.OpenRepl describes.
func (s *Session) Repl(ctx context.Context, request ReplRequest, stdio *proc.Stdio, reread []string) (*os.ProcessState, error) {
	if err := cmp.Or(request.settle(), option.Check(&request)); err != nil {
		return nil, err
	}
	found, err := s.findInPackage(ctx, request.Path, request.Julia)
	if err != nil {
		return nil, err
	}
	repl := worker.Repl{Seed: seed.ParseOrPick(request.Seed), Reread: reread}
	if repl.Item, repl.File, err = found.target(); err != nil {
		return nil, err
	}
	julias, err := request.Julia.probe(ctx, s.config.Env)
	if err != nil {
		return nil, err
	}
	if len(julias) > 1 {
		return nil, errors.New("repl starts one Julia; give one --julia-cmd or --juliaup-channel")
	}
	for _, warning := range request.Julia.unsetVariables(julias[0]) {
		fmt.Fprintln(stdio.Err, "warning:", warning)
	}
	shared := &pool.Settings{
		Options: pool.Options{LaunchOptions: request.Launch, ResolveOptions: request.Resolving},
		Root:    found.root, Masker: secret.FromEnv(slices.Concat(s.config.Env, julias[0].Env)), Color: s.config.Color,
		ItemsNameRunner: slices.ContainsFunc(found.jobs, namesItemRunner), Debug: s.log.Printf,
	}
	if shared.CacheDir, err = install.CacheDir(julias[0].Env); err != nil {
		return nil, err
	}
	// As in a run, the worst that can come of a failure is that Pkg.gc deletes the cache.
	_ = install.KeepScratchSpace(shared.CacheDir)
	if err := shared.Prepare(); err != nil {
		return nil, err
	}
	newEnvironment := pool.NewEnvironment
	if repl.File != "" {
		newEnvironment = pool.NewScriptEnvironment
	} else if repl.Item != nil {
		repl.ItemName = result.NameInID(repl.Item.ID)
	}
	repl.Banner = shared.Masker.Mask(plaintext.Log.Printable(banner(repl, found.pkg, julias[0])))
	return pool.RunRepl(ctx, newEnvironment(shared, *julias[0], found.pkg), stdio, repl)
}

func banner(repl worker.Repl, pkg *suite.Package, julia *install.Julia) string {
	use := `rerun("NAME") runs a test item from its file, and leaves its variables here.`
	if repl.Item != nil {
		use = fmt.Sprintf("rerun() runs %q from its file, and leaves its variables here.", repl.Item.Name)
	} else if file, err := filepath.Rel(pkg.Dir, repl.File); err == nil {
		use = "rerun() includes " + filepath.ToSlash(file) + "."
	}
	return fmt.Sprintf("Julia %s in the test environment of %s, with seed %d.\n%s\n", julia.Version, pkg.Name, repl.Seed, use)
}
