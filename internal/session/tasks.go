package session

import (
	"path/filepath"
	"slices"

	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/runner"
	"github.com/jlci/jlci/internal/suite"
)

// tasks takes the profiles one after another, so that workers seldom have to be exchanged.
func (p *planner) tasks(legs []result.Leg, settings *pool.Settings, request Request) []runner.Task {
	var tasks []runner.Task
	jobs, lastSequence := p.startOrder(), 0
	for i, julia := range p.julias {
		environments, flags := map[*suite.Package]pool.Environment{}, p.recordedFlags(request, i)
		add := func(s step, sequence int) {
			task := runner.Task{Job: s.job, Profile: legs[i].Name, Environment: environments[s.job.Package], Flags: flags, Sequence: sequence, IsUnreported: !s.isReported}
			if p.downstream != nil {
				inside, _ := filepath.Rel(p.root, p.downstream.upstreamDir) // A run has only one drive.
				task.Upstream = filepath.ToSlash(inside)
			}
			if s.job.Script != nil {
				task.Flags = slices.Concat(flags, p.unsplitFlags())
				s.job.FailFast = p.request.Running.FailFast
				task.Choice, task.Sharing = p.Selected.Parts[s.job].Choice, p.Selected.Parts[s.job].Sharing
				task.Environment = pool.NewScriptEnvironment(settings, *julia, s.job.Package)
			} else if task.Environment == nil {
				task.Environment = pool.NewEnvironment(settings, *julia, s.job.Package)
				environments[s.job.Package] = task.Environment
			}
			tasks = append(tasks, task)
		}
		sequences, rest := p.sequences(slices.DeleteFunc(slices.Clone(jobs), func(job *suite.Job) bool { return !p.Selected.RunsOn(job, i) }), legs[i])
		for _, sequence := range sequences {
			lastSequence++
			for _, s := range sequence {
				add(s, lastSequence)
			}
		}
		for _, job := range rest {
			add(step{job, true}, 0)
		}
	}
	return tasks
}
