package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/julia/install"
)

// juliaFlags say which Julias to start, and in what environment.
type juliaFlags struct {
	JuliaCmd       []string `sep:"none" placeholder:"PATH" help:"Julia executable (default: julia). Repeat it to test on several."`
	JuliaupChannel []string `sep:"none" placeholder:"CHANNEL" help:"juliaup channel, such as lts or 1.10. Repeat it to test on several."`
	Env            []string `sep:"none" placeholder:"NAME=VALUE" help:"Set a variable for the tests."`
	EnvJSON        string   `name:"env-json" placeholder:"JSON" help:"Variables for the tests as a JSON object; null removes one."`
}

// environment is what Julia runs in: jlci's own, less what would change the packages it sees.
func (f *juliaFlags) environment(h *host) ([]string, error) {
	return f.applyTo(install.Unsetenv(h.env, "JULIA_PROJECT", "JULIA_LOAD_PATH"))
}

// applyTo returns env with the variables that the flags set or remove.
func (f *juliaFlags) applyTo(env []string) ([]string, error) {
	values, err := inputs.ParseEnv(f.EnvJSON)
	if err != nil {
		return nil, fmt.Errorf("--env-json: %w", err)
	}
	for _, entry := range f.Env {
		name, value, ok := strings.Cut(entry, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--env %q: expected NAME=VALUE", entry)
		}
		values[name] = &value
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = install.Unsetenv(env, name)
		if value := values[name]; value != nil {
			env = append(env, name+"="+*value)
		}
	}
	return env, nil
}

// julias finds and identifies each Julia that was asked for; there is at least one.
// A single --julia-cmd beside channels is the launcher that they are chosen through.
func (f *juliaFlags) julias(ctx context.Context, h *host) ([]*install.Julia, error) {
	env, err := f.environment(h)
	if err != nil {
		return nil, err
	}
	cache, err := install.CacheDir(env)
	if err != nil {
		return nil, err
	}
	executables, launcher := f.JuliaCmd, "julia"
	if len(f.JuliaupChannel) > 0 && len(executables) == 1 {
		executables, launcher = nil, executables[0]
	} else if len(f.JuliaupChannel) == 0 && len(executables) == 0 {
		executables = []string{launcher}
	}
	var julias []*install.Julia
	for _, executable := range executables {
		julia, err := install.Probe(ctx, executable, env, cache)
		if err != nil {
			return nil, err
		}
		julias = append(julias, julia)
	}
	for _, channel := range f.JuliaupChannel {
		julia, err := install.Probe(ctx, launcher, append(slices.Clone(env), "JULIAUP_CHANNEL="+channel), cache)
		if err != nil {
			return nil, fmt.Errorf("juliaup channel %s: %w", channel, err)
		}
		if err := checkChannel(channel, julia); err != nil {
			return nil, err
		}
		julias = append(julias, julia)
	}
	loadPath, err := f.loadPath(h)
	for _, julia := range julias {
		julia.LoadPath = loadPath
	}
	return julias, err
}

// loadPath is the one that Pkg.test would be called with: jlci's own, unless a flag replaces or removes it.
func (f *juliaFlags) loadPath(h *host) ([]string, error) {
	env, err := f.applyTo(h.env)
	if err != nil {
		return nil, err
	}
	return install.ParseLoadPath(install.Getenv(env, "JULIA_LOAD_PATH"))
}

// checkChannel catches a julia that is not juliaup's launcher, and so ignored the channel's version or architecture.
func checkChannel(channel string, julia *install.Julia) error {
	wanted, arch, hasArch := strings.Cut(channel, "~")
	if hasArch && arch != julia.Arch {
		return fmt.Errorf("juliaup channel %s: %s started a Julia for %s; is it juliaup's launcher?", channel, julia.Path, julia.Arch)
	}
	if wanted == "" || strings.Trim(wanted, "0123456789.") != "" {
		return nil
	}
	actual := fmt.Sprintf("%d.%d.%d.", julia.Version.Major(), julia.Version.Minor(), julia.Version.Patch())
	if strings.HasPrefix(actual, wanted+".") {
		return nil
	}
	return fmt.Errorf("juliaup channel %s: %s started Julia %s; is it juliaup's launcher? (In YAML, quote a version such as \"1.10\".)",
		channel, julia.Path, julia.Version)
}
