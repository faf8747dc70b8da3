package session

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/shell"
)

// The options that can decide an outcome, for the command that ends a run and for its results.

// Reader says where those who read about a failure are.
type Reader struct {
	Shell shell.Syntax
	// RunnerFolders is nil unless the run is on a CI runner. It has the runner's own, which the reader lacks, inner ones first.
	RunnerFolders []Folder
}

// Folder is a path, and the name that stands for it in a command.
type Folder struct {
	Name, Path string
}

// command is for this machine and this folder. shaping is from withVariables.
func (p *planner) command(shaping Request, selectors ...string) string {
	words := []string{"jlci", "run"}
	for _, path := range shaping.Paths {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		if path != "." || len(shaping.Paths) > 1 {
			words = append(words, path)
		}
	}
	return p.session.config.Reader.Shell.Join(slices.Concat(words, selectors, p.shapingFlags(shaping))...)
}

func (p *planner) shapingFlags(shaping Request) []string {
	flags := []string{fmt.Sprint("--seed=", p.seed)}
	if shaping.Running.Repeat > 0 {
		flags = append(flags, fmt.Sprint("--repeat=", shaping.Running.Repeat))
	}
	flags = append(flags, option.RerunFlags(&shaping)...)
	for _, place := range shaping.Order.After {
		flags = append(flags, "--after="+place)
	}
	// Masked before they are quoted, since quoting may respell a secret.
	for i, flag := range flags {
		flags[i] = p.masker.Mask(flag)
	}
	return flags
}

// recordedFlags are for the failures on one of the Julias. They hold in any checkout.
func (p *planner) recordedFlags(shaping Request, julia int) []string {
	folders := p.session.config.Reader.RunnerFolders
	shaping.Julia.Commands, shaping.Julia.Channels = shaping.Julia.only(julia)
	if folders != nil {
		shaping.Julia.Commands = nil
	} else if len(shaping.Julia.Commands) > 0 {
		shaping.Julia.Commands = []string{p.julias[julia].Path}
	}
	if file, err := paths.Real(shaping.Workers.WorkerInit); err == nil && shaping.Workers.WorkerInit != "" {
		shaping.Workers.WorkerInit = filepath.ToSlash(file)
	}
	flags := option.RerunFlags(&shaping)
	for i, flag := range flags {
		flag = p.masker.Mask(flag)
		for _, root := range []string{p.root, filepath.ToSlash(p.root), p.session.config.Workspace} {
			flag = replaceFolder(flag, root, result.RepositoryMark)
		}
		portable := flag
		for _, folder := range folders {
			portable = replaceFolder(portable, folder.Path, folder.Name)
		}
		if assignment, isVariable := strings.CutPrefix(flag, "--env="); isVariable && (portable != flag || !shell.IsVisible(flag)) {
			name, _, _ := strings.Cut(assignment, "=")
			portable = "--needs-env=" + name
		}
		flags[i] = strings.ToValidUTF8(portable, "\uFFFD")
	}
	return slices.Clip(flags)
}

// expandRoot undoes what recordedFlags does to the repository's root.
func (r *Request) expandRoot(root string) {
	r.Workers.WorkerInit = strings.ReplaceAll(r.Workers.WorkerInit, result.RepositoryMark, root)
	for _, values := range []*[]string{&r.Julia.Env, &r.Workers.JuliaArg, &r.Workers.TestArgs} {
		*values = slices.Clone(*values)
		for i, value := range *values {
			(*values)[i] = strings.ReplaceAll(value, result.RepositoryMark, root)
		}
	}
}

// checkoutOf is root, unless no git repository says that it is one. A printed command is run in the checkout, and may name a file far inside.
func checkoutOf(root string) string {
	if here, err := paths.Real("."); err == nil && paths.Within(here, root) && !paths.Exists(filepath.Join(root, ".git")) {
		return here
	}
	return root
}

// replaceFolder leaves folder where it is only a part of another's path, as /a/b is of /a/bc and of /x/a/b.
func replaceFolder(text, folder, with string) string {
	if len(folder) < 2 {
		return text
	}
	var replaced strings.Builder
	for {
		before, after, found := strings.Cut(text, folder)
		if replaced.WriteString(before); !found {
			return replaced.String()
		}
		// L and J are Julia's short flags that take a file.
		startsPath := before == "" || strings.ContainsAny(before[len(before)-1:], `=:;,"' LJ`)
		if startsPath && (after == "" || strings.ContainsAny(after[:1], `/\:;,"'`)) {
			replaced.WriteString(with)
		} else {
			replaced.WriteString(folder)
		}
		text = after
	}
}
