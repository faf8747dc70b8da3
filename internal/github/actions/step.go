// Package actions implements the protocol between a step and GitHub's runner: workflow commands, outputs,
// the job summary and the run's context.
package actions

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// Step is the step that this process runs as.
type Step struct {
	log    io.Writer
	getenv func(string) string
}

// NewStep returns a step that writes its commands to log, which is the process's stdout.
func NewStep(log io.Writer, getenv func(string) string) *Step {
	return &Step{log: log, getenv: getenv}
}

// SetOutputs sets outputs of the step. Values may contain any text.
func (s *Step) SetOutputs(outputs map[string]string) error {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		delimiter := rand.Text()
		fmt.Fprintf(&text, "%s<<%s\n%s\n%s\n", name, delimiter, outputs[name], delimiter)
	}
	return s.appendTo("GITHUB_OUTPUT", text.String())
}

// AppendSummary adds Markdown to the job summary. GitHub drops a step's summary that passes 1 MiB.
func (s *Step) AppendSummary(markdown string) error {
	return s.appendTo("GITHUB_STEP_SUMMARY", markdown)
}

func (s *Step) appendTo(variable, text string) error {
	path := s.getenv(variable)
	if path == "" {
		return fmt.Errorf("%s is not set; this command runs only in GitHub Actions", variable)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
