package sandbox

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	projectfile "github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/proc"
)

// partlyMark ends the key of a precompilation that left out the item runners. That serves items, but no script.
const partlyMark = " for items"

// precompile records its work in saved. It writes a project of its own into dir, the sandbox's folder, since Julia names
// precompiled files after the project's path.
func (b *builder) precompile(ctx context.Context, dir string, saved *snapshot) error {
	files, packages := b.filesForItems(saved)
	partly := files != nil
	if !partly {
		files, packages = saved.Files, saved.Packages
	}
	// Naming the packages to Julia would not do: it then leaves out some of their extensions.
	if err := writeFolder(dir, files); err != nil {
		return err
	}
	if err := b.precompileProject(ctx, dir, packages); err != nil {
		return err
	}
	saved.markPrecompiled(b.Request, partly, packages)
	return nil
}

// filesForItems is withoutItemRunners, where that applies.
func (b *builder) filesForItems(saved *snapshot) (files map[string]string, packages []string) {
	// Before 1.10 Julia has no lock, so workers whose items import a runner would precompile it over each other.
	if !b.ForItems || !b.Julia.AtLeast(1, 10) {
		return nil, nil
	}
	tested, err := projectfile.Load(b.PackageDir)
	if err != nil {
		return nil, nil
	}
	return withoutItemRunners(saved.Files, tested.UUID)
}

// precompileProject ignores a package that fails to precompile: the worker that loads it gets the same error, and reports it.
func (b *builder) precompileProject(ctx context.Context, dir string, packages []string) error {
	args := slices.Concat(b.JuliaFlags, []string{"--", b.file("precompile.jl"), b.file("depot")})
	if len(packages) == 1 && !paths.Exists(filepath.Join(b.PackageDir, "ext")) {
		args = append(args, packages[0])
	}
	err := proc.Run(ctx, b.command(dir, args...))
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return nil
	}
	return err
}

func (s *snapshot) isPrecompiled(request Request) bool {
	has := func(key string) bool {
		folders, done := s.Precompiled[key]
		return done && allExist(folders)
	}
	key := precompileKey(request)
	return has(key) || request.ForItems && has(key+partlyMark)
}

func (s *snapshot) markPrecompiled(request Request, partly bool, packages []string) {
	key := precompileKey(request)
	checkout, _, _ := strings.Cut(key, " ")
	for old := range s.Precompiled {
		if !strings.HasPrefix(old, checkout) {
			delete(s.Precompiled, old)
		}
	}
	if partly {
		key += partlyMark
	}
	s.Precompiled[key] = compiledFolders(request.Julia, packages)
}

// precompileKey changes with a new checkout too: in CI that may mean another CPU, which cannot
// use the native code in the cached depot.
func precompileKey(request Request) string {
	return checkoutStamp(request.PackageDir) + " " +
		digest(request.JuliaFlags, install.Getenv(request.Julia.Env, "JULIA_CPU_TARGET"))
}

func compiledFolders(julia *install.Julia, packages []string) []string {
	var folders []string
	for _, name := range packages {
		folders = append(folders, inDepots(julia, "compiled", julia.MinorName(), name)...)
	}
	return folders
}
