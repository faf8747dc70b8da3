package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/session"
	"github.com/jlci/jlci/internal/settings"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/textfile"
)

// maxFileBytes is for a script or a manifest.
const maxFileBytes = 16 << 20

// discovery is an answer to discover, as it grows.
type discovery struct {
	discoverResult
	host *command.Host
	root folder
}

func (s *server) discover(ctx context.Context, params discoverParams) (any, error) {
	root := folderAt(params.RootURI)
	if !paths.Exists(root.path) {
		return nil, invalid("rootUri is %q; expected the file: URI of a folder or a file that exists", params.RootURI)
	}
	d := &discovery{discoverResult{[]testItem{}, []testSetup{}, []testEnvironment{}, []testMessage{}, []testMessage{}}, s.host, root}
	query := option.Defaults[session.Request]().Query
	query.Paths, query.Settings = []string{root.real}, d.settingsOf(root.real)
	found, err := s.session.Discover(ctx, query)
	if err != nil {
		return nil, invalid("%v", err)
	}
	known := map[*suite.Package]bool{}
	for _, job := range found.Jobs {
		if !known[job.Package] {
			known[job.Package] = true
			d.addPackage(job.Package)
		}
		d.addJob(job)
	}
	d.DefinitionErrors, d.Warnings = d.appendDiagnostics(d.DefinitionErrors, found.Errors), d.appendDiagnostics(d.Warnings, found.Warnings)
	return d.discoverResult, nil
}

// settingsOf gives none if their file is wrong. The tests are still listed, and each is errored when it is run.
func (d *discovery) settingsOf(path string) session.Settings {
	found, err := d.host.FindSettings(path)
	if err == nil {
		return found
	}
	if !slices.ContainsFunc(d.DefinitionErrors, func(m testMessage) bool { return m.Message == err.Error() }) {
		d.DefinitionErrors = append(d.DefinitionErrors, testMessage{Message: err.Error(), location: location{URI: d.uri(settings.In(path))}})
	}
	return session.Settings{}
}

// juliaFor is an environment with the first Julia of the package's settings, or the one on the path.
func (d *discovery) juliaFor(pkg *suite.Package) testEnvironment {
	env, request := testEnvironment{JuliaCmd: "julia", JuliaArgs: []string{}}, option.Defaults[session.Request]()
	request.Settings = d.settingsOf(pkg.Dir)
	request, _ = request.Settled("")
	if commands := request.Julia.Commands; len(commands) > 0 {
		env.JuliaCmd = commands[0]
	}
	if channels := request.Julia.Channels; len(channels) > 0 && len(request.Julia.Commands) <= 1 {
		env.JuliaArgs = []string{"+" + channels[0]}
	}
	return env
}

func (d *discovery) uri(path string) string {
	return d.root.clientURI(result.FileURI(path))
}

func (d *discovery) addPackage(pkg *suite.Package) {
	env := d.juliaFor(pkg)
	env.ID, env.PackageURI, env.PackageName = d.uri(pkg.Dir), d.uri(pkg.Dir), pkg.Name
	env.JuliaEnv, env.Mode, env.EnvContentHash = map[string]*string{}, normalMode, hashOfProjects(pkg.Dir)
	d.TestEnvironments = append(d.TestEnvironments, env)
	for _, name := range slices.Sorted(maps.Keys(pkg.Setups)) {
		setup, kind := pkg.Setups[name], moduleKind
		if setup.Snippet {
			kind = snippetKind
		}
		d.TestSetups = append(d.TestSetups, testSetup{
			PackageURI: env.PackageURI, Name: name, Kind: kind, URI: d.uri(setup.File), Line: setup.Body.Line, Column: setup.Body.Column, Code: setup.Body.Text,
		})
	}
}

// hashOfProjects need not cover all that an environment is made from, since the pool looks at those files itself.
func hashOfProjects(dir string) string {
	hash := sha256.New()
	for _, pattern := range []string{"*Project.toml", "*Manifest*.toml", "test/*Project.toml", "test/*Manifest*.toml"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			content, _ := textfile.Read(filepath.Join(dir, name), maxFileBytes)
			fmt.Fprintf(hash, "%s %q\n", name, content)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func (d *discovery) addJob(job *suite.Job) {
	item := testItem{
		ID: job.ID, URI: d.uri(job.File), Label: job.Name, PackageName: job.Package.Name, PackageURI: d.uri(job.Package.Dir),
		UseDefaultUsings: job.DefaultImports, TestSetups: append([]string{}, job.Setups...),
		Line: job.Line, Column: job.Column, Code: job.Body.Text, CodeLine: job.Body.Line, CodeColumn: job.Body.Column,
		OptionTags: job.Tags, OptionRetries: job.Retries, OptionTimeout: job.Timeout.Seconds(), OptionFailfast: job.FailFast,
	}
	switch job.Skip.Text {
	case "":
	case "true":
		item.OptionSkip = true
	default:
		item.OptionSkip = job.Skip.Text
	}
	if job.Script != nil {
		text, err := textfile.Read(job.File, maxFileBytes)
		if err != nil {
			d.DefinitionErrors = append(d.DefinitionErrors, testMessage{Message: err.Error(), location: location{URI: item.URI}})
			return
		}
		item.Column, item.Code, item.CodeLine, item.CodeColumn = 1, string(text), 1, 1
	}
	d.TestItems = append(d.TestItems, item)
}

func (d *discovery) appendDiagnostics(messages []testMessage, diagnostics []result.Diagnostic) []testMessage {
	for _, found := range diagnostics {
		messages = append(messages, testMessage{Message: found.Message, location: d.root.locate(found.URI, found.Line, found.Column)})
	}
	return messages
}
