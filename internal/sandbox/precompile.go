package sandbox

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/proc"
)

// precompile ignores a package that fails to precompile: the worker that loads it gets the same error, and reports it.
func (b *builder) precompile(ctx context.Context, dir string, packages []string) error {
	args := slices.Concat(b.JuliaFlags, []string{"--", b.file("precompile.jl"), b.file("depot")})
	if len(packages) == 1 && !exists(filepath.Join(b.PackageDir, "ext")) {
		args = append(args, packages[0])
	}
	err := proc.Run(ctx, b.command(dir, args...))
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return nil
	}
	return err
}

func (s *snapshot) isPrecompiled(request Request) bool {
	folders, done := s.Precompiled[precompileKey(request)]
	return done && allExist(folders)
}

func (s *snapshot) markPrecompiled(request Request) {
	key := precompileKey(request)
	checkout, _, _ := strings.Cut(key, " ")
	for old := range s.Precompiled {
		if !strings.HasPrefix(old, checkout) {
			delete(s.Precompiled, old)
		}
	}
	s.Precompiled[key] = compiledFolders(request.Julia, s.Packages)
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
		folders = append(folders, inDepots(julia, "compiled", minorName(julia), name)...)
	}
	return folders
}
