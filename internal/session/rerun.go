package session

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/secret"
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

// command is for this machine and this folder. request is from withVariables.
func (p *planner) command(request Request, selectors ...string) string {
	return p.commandOf(request.Paths, slices.Concat(selectors, p.commandFlags(request)))
}

func (p *planner) commandOf(places, flags []string) string {
	words := []string{"jlci", "run"}
	for _, path := range places {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		if path != "." || len(places) > 1 {
			words = append(words, path)
		}
	}
	words = append(words, flags...)
	// The tests may load a debugger, which only such a run can find.
	if p.session.config.Terminal != nil {
		words = append(words, "--interactive")
	}
	return p.session.config.Reader.Shell.Join(words...)
}

func (p *planner) commandFlags(request Request) []string {
	request.Running.Seed = p.unflagged.Running.Seed
	flags := append([]string{fmt.Sprint("--seed=", p.seed)}, option.RerunFlags(&request, &p.unflagged)...)
	for _, place := range request.Order.After {
		flags = append(flags, "--after="+place)
	}
	// Masked before they are quoted, since quoting may respell a secret.
	for i, flag := range flags {
		if flags[i] = p.masker.Mask(flag); strings.HasPrefix(flag, "--downstream=") {
			flags[i] = secret.MaskAccounts(flags[i])
		}
	}
	return flags
}

// recordedFlags are for the failures on one of the Julias. They hold in any checkout.
func (p *planner) recordedFlags(request Request, julia int) []string {
	folders := p.session.config.Reader.RunnerFolders
	request.Julia.Commands, request.Julia.Channels = request.Julia.only(julia)
	// An attempt records its own seed, but a repeat may fail because of those before it.
	if request.Running.Seed = p.unflagged.Running.Seed; request.Running.Repeat > 0 {
		request.Running.Seed = fmt.Sprint(p.seed)
	}
	if folders != nil {
		request.Julia.Commands = nil
	} else if len(request.Julia.Commands) > 0 {
		request.Julia.Commands = []string{p.julias[julia].Path}
	}
	for path, unflagged := range map[*string]string{&request.Workers.WorkerInit: p.unflagged.Workers.WorkerInit, &request.Downstream: p.unflagged.Downstream} {
		if real, err := paths.Real(*path); err == nil && *path != "" && *path != unflagged {
			*path = filepath.ToSlash(real)
		}
	}
	flags := append(option.RerunFlags(&request, &p.unflagged), p.widerSelectors()...)
	for i, flag := range flags {
		flag = secret.MaskAccounts(p.masker.Mask(flag))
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

// widerSelectors lift those of the file's that the run did not have, and that could leave a failure out.
func (p *planner) widerSelectors() (flags []string) {
	for _, o := range option.Of[Request]() {
		inFile := o.Values(&p.unflagged)
		if slices.Contains(selectors, o.Flag) && len(inFile) > 0 && !slices.Equal(inFile, o.Values(&p.request)) {
			flags = append(flags, "--"+o.Flag+"=")
		}
	}
	return flags
}

// unsplitFlags keep the file from splitting a script that a command is to run in one process.
func (p *planner) unsplitFlags() []string {
	if p.unflagged.Selection.Split {
		return []string{"--split=false"}
	}
	return nil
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

// rootForMark is the repository's root or, without git, the working folder, in which a printed command is run.
func rootForMark(root string) string {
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
