package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/settings"
)

// JuliaOptions say which Julias to start, and with what variables.
type JuliaOptions struct {
	Commands []string `name:"julia-cmd" takes:"path" sep:"none" placeholder:"PATH" rerun:"" input:"" help:"The Julia executable, if not julia. Repeat it to test on several." input-help:"The Julia executable, if not julia."`

	Channels []string `name:"juliaup-channel" sep:"none" placeholder:"CHANNEL" rerun:"" input:"" help:"A juliaup channel, such as lts or 1.10. Repeat it to test on several." input-help:"The juliaup channel to test on, in quotes if it is a number. Empty takes whatever julia starts."`

	Env []string `name:"env" takes:"assignment" sep:"none" placeholder:"NAME=VALUE" rerun:"" help:"Set a variable for the tests."`

	EnvJSON string `name:"env-json" setting:"-" takes:"variables" placeholder:"JSON" rerun:"" input:"env" workflow:"per-trigger" help:"Variables for the tests, such as {\"FOO\": \"bar\"}; null removes one."`

	NeedsEnv []string `name:"needs-env" setting:"-" takes:"variable" sep:"none" placeholder:"NAME" rerun:"" help:"Warn if this variable is not set. A printed command names a secret in this way."`

	// FromFile has the variables of the settings file, which give way to the others.
	FromFile []settings.Variable `kong:"-"`
}

// testEnv is what Julia runs in: the session's variables, less those that would change the packages it sees.
func (o *JuliaOptions) testEnv(sessionEnv []string) []string {
	return o.applyTo(install.Unsetenv(sessionEnv, "JULIA_PROJECT", "JULIA_LOAD_PATH"))
}

// Variables are those that the options set, or with nil remove. The options have been through option.Check.
func (o *JuliaOptions) Variables() map[string]*string {
	values, _ := option.ParseVariables(o.EnvJSON)
	for _, entry := range o.Env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = &value
	}
	return values
}

// applyTo returns env with those changes.
func (o *JuliaOptions) applyTo(env []string) []string {
	values := o.Variables()
	for _, variable := range o.FromFile {
		if _, isGiven := values[variable.Name]; !isGiven {
			values[variable.Name] = &variable.Value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = install.Unsetenv(env, name)
		if value := values[name]; value != nil {
			env = append(env, name+"="+*value)
		}
	}
	return env
}

// probe finds and identifies each Julia that was asked for; there is at least one.
// A single --julia-cmd beside channels is the launcher that they are chosen through.
func (o *JuliaOptions) probe(ctx context.Context, sessionEnv []string) ([]*install.Julia, error) {
	env := o.testEnv(sessionEnv)
	cache, err := install.CacheDir(env)
	if err != nil {
		return nil, err
	}
	executables, launcher := o.Commands, "julia"
	if len(o.Channels) > 0 && len(executables) == 1 {
		executables, launcher = nil, executables[0]
	} else if len(o.Channels) == 0 && len(executables) == 0 {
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
	for _, channel := range o.Channels {
		julia, err := install.Probe(ctx, launcher, append(slices.Clone(env), "JULIAUP_CHANNEL="+channel), cache)
		if err != nil {
			return nil, fmt.Errorf("juliaup channel %s: %w", channel, err)
		}
		if err := checkChannel(channel, julia); err != nil {
			return nil, err
		}
		julias = append(julias, julia)
	}
	// Pkg.test would be called with the session's own load path, unless an option replaces or removes it.
	loadPath, err := install.ParseLoadPath(install.Getenv(o.applyTo(sessionEnv), "JULIA_LOAD_PATH"))
	for _, julia := range julias {
		julia.LoadPath = loadPath
	}
	return julias, err
}

// only gives the Commands and Channels that start just one of the Julias that probe finds.
func (o *JuliaOptions) only(julia int) (commands, channels []string) {
	switch {
	case len(o.Channels) > 0 && len(o.Commands) == 1:
		return o.Commands, o.Channels[julia : julia+1]
	case julia < len(o.Commands):
		return o.Commands[julia : julia+1], nil
	case len(o.Channels) > 0:
		return nil, o.Channels[julia-len(o.Commands):][:1]
	}
	return nil, nil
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
