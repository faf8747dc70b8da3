package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/matrix"
	"github.com/jlci/jlci/internal/textfile"
)

// The parts of a workflow file that matter to a test job.

type workflow struct {
	On   yaml.Node
	Env  values
	Jobs map[string]*job

	file string
}

type job struct {
	usage     `yaml:",inline"`
	RunsOn    yaml.Node `yaml:"runs-on"`
	Strategy  struct{ Matrix yaml.Node }
	Needs     yaml.Node
	Steps     []*step
	Container yaml.Node
	Services  yaml.Node

	id       string
	workflow *workflow
	// nightlyMayFail is so in SciML's workflow, whatever the caller says.
	nightlyMayFail bool
}

type step struct {
	usage `yaml:",inline"`
	Name  string
	Run   string
	Shell yaml.Node
}

// usage is what a job and a step have in common.
type usage struct {
	Uses            string
	With, Env       values
	If              yaml.Node
	ContinueOnError yaml.Node `yaml:"continue-on-error"`
	TimeoutMinutes  yaml.Node `yaml:"timeout-minutes"`

	line int
}

// values is a with: or env: block. One that is a single expression has that under the name "".
type values map[string]yaml.Node

func (v *values) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*v = values{"": *node}
		return nil
	}
	return node.Decode((*map[string]yaml.Node)(v))
}

// input ignores letter case, as GitHub does in the names of inputs.
func (v values) input(name string) yaml.Node {
	for key, node := range v {
		if strings.EqualFold(key, name) {
			return node
		}
	}
	return yaml.Node{}
}

func (j *job) UnmarshalYAML(node *yaml.Node) error {
	type fields job
	j.line = node.Line
	return node.Decode((*fields)(j))
}

func (s *step) UnmarshalYAML(node *yaml.Node) error {
	type fields step
	s.line = node.Line
	return node.Decode((*fields)(s))
}

// uses reports whether the action or workflow is one of names, at any ref.
func (u *usage) uses(names ...string) bool {
	name, _, _ := strings.Cut(u.Uses, "@")
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

// stepUsing is the first step that uses one of the actions, or nil.
func (j *job) stepUsing(names ...string) *step {
	if i := slices.IndexFunc(j.Steps, func(s *step) bool { return s.uses(names...) }); i >= 0 {
		return j.Steps[i]
	}
	return nil
}

func (j *job) runs(text string) bool {
	return slices.ContainsFunc(j.Steps, func(s *step) bool { return strings.Contains(s.Run, text) })
}

func (w *workflow) at(line int) matrix.Place {
	return matrix.Place{File: w.file, Line: line}
}

func (j *job) at(line int) matrix.Place {
	return j.workflow.at(line)
}

// readJobs gives the jobs of every workflow in the repository, in the order that they are written.
func (m *migration) readJobs(root string) []*job {
	const folder = ".github/workflows"
	entries, err := os.ReadDir(filepath.Join(root, folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		m.note(matrix.Place{File: folder}, "It could not be read: %v.", err)
	}
	var jobs []*job
	for _, entry := range entries {
		if extension := strings.ToLower(filepath.Ext(entry.Name())); extension != ".yml" && extension != ".yaml" {
			continue
		}
		w := &workflow{file: folder + "/" + entry.Name()}
		own, err := w.read(filepath.Join(root, w.file))
		if err != nil {
			m.note(w.at(0), "It could not be read as a workflow (%s). If it runs tests, carry its settings over by hand.", strings.Join(strings.Fields(err.Error()), " "))
		}
		jobs = append(jobs, own...)
	}
	return jobs
}

func (w *workflow) read(path string) ([]*job, error) {
	text, err := textfile.Read(path, caller.MaxWorkflowSize)
	if err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(text, w); err != nil {
		return nil, err
	}
	var jobs []*job
	for _, id := range slices.Sorted(maps.Keys(w.Jobs)) {
		j := w.Jobs[id]
		if j == nil || slices.Contains(j.Steps, nil) {
			return nil, fmt.Errorf("the job %q is empty, or has an empty step", id)
		}
		j.id, j.workflow = id, w
		j.expandSciML()
		jobs = append(jobs, j)
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return a.line - b.line })
	return jobs, nil
}
