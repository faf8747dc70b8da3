package selection

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/suite"
)

//go:embed filter.jl
var filterScript []byte

const usage = "a filter is true or false of name, tags, filename and package_name, as in `:fast in tags`"

// Filter keeps the items for which a Julia expression is true. Julia runs in the current directory.
// An error completes a sentence that starts with the expression.
func Filter(ctx context.Context, julia *install.Julia, expression string, items []*suite.Job) ([]*suite.Job, error) {
	answer, err := askJulia(ctx, julia, expression, items)
	if err != nil {
		return nil, err
	}
	verdicts, reason, failed := strings.Cut(answer, "\n")
	verdicts, accepted := strings.CutPrefix(verdicts, "+")
	switch {
	case failed && accepted && len(verdicts) < len(items):
		what := "item"
		if items[len(verdicts)].Script != nil {
			what = "script"
		}
		return nil, fmt.Errorf("%s\n  for the %s %q; %s", reason, what, items[len(verdicts)].Name, usage)
	case failed:
		return nil, fmt.Errorf("%s\n  %s", reason, usage)
	case len(verdicts) != len(items):
		return nil, errors.New("ended Julia before every item was judged")
	}
	var kept []*suite.Job
	for i, item := range items {
		if verdicts[i] == '1' {
			kept = append(kept, item)
		}
	}
	return kept, nil
}

// askJulia runs filter.jl, which describes the request and the answer. The answer comes
// in a file because the expression may print.
func askJulia(ctx context.Context, julia *install.Julia, expression string, items []*suite.Job) (string, error) {
	dir, err := os.MkdirTemp("", "jlci-filter-")
	if err != nil {
		return "", fmt.Errorf("could not be evaluated: %w", err)
	}
	defer os.RemoveAll(dir)
	script, answerFile := filepath.Join(dir, "filter.jl"), filepath.Join(dir, "answer")
	var request, complaints bytes.Buffer
	add := func(fields ...string) {
		for _, field := range fields {
			fmt.Fprintf(&request, "%d\n%s", len(field), field)
		}
	}
	add(answerFile, expression)
	for _, item := range items {
		add(item.Name, item.File, item.Package.Name, strconv.Itoa(len(item.Tags)))
		add(item.Tags...)
	}
	// Interpreting the script takes a fraction of the time that compiling it would.
	cmd := julia.Command("--compile=min", "-O0", "--color=no", script)
	cmd.Stdin, cmd.Stderr = &request, &complaints
	var answer []byte
	if err = os.WriteFile(script, filterScript, 0o600); err == nil {
		err = proc.Run(ctx, cmd)
	}
	if err == nil {
		answer, err = os.ReadFile(answerFile)
	}
	if err != nil {
		return "", fmt.Errorf("could not be evaluated: %w%s", err, strings.TrimRight("\n"+complaints.String(), "\n"))
	}
	return string(answer), nil
}
