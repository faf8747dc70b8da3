package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/reproduce"
	"github.com/jlci/jlci/internal/result"
)

const (
	rerunLabel = "Run the failures again with: "
	// maxCommands is how many failures get a command of their own in a runner's log.
	maxCommands = 5
)

// rerun ends a red run with how to see its failures again.
func (h *human) rerun(r *result.Result) {
	failures, followedOthers := failuresOf(r), false
	for _, failure := range failures {
		followedOthers = followedOthers || failure.Circumstances != nil && slices.ContainsFunc(failure.RanAfter, func(id string) bool { return id != failure.Item.ID })
	}
	commands := []string{h.run.Rerun}
	if h.run.OnRunner {
		commands = h.commandsOf(failures)
	} else if followedOthers {
		commands[0] += " --same-order"
	}
	label := rerunLabel
	for _, command := range commands[:min(len(commands), maxCommands)] {
		h.line(label + h.options.paint(bold, plaintext.Log.Printable(command)))
		label = strings.Repeat(" ", len(label))
	}
	if len(commands) > maxCommands {
		h.line(label + h.options.paint(faint, fmt.Sprintf("… and %d more, which the summary has", len(commands)-maxCommands)))
	}
	h.wholeScripts(failures)
	if followedOthers && !h.run.OnRunner {
		h.line(h.options.paint(faint, "Without --same-order, the items that ran before them are left out. jlci bisect finds out if those matter."))
	}
}

// wholeScripts gives the command for each script of which a set has failed in a part.
func (h *human) wholeScripts(failures []reproduce.Failure) {
	isGiven := map[string]bool{}
	for _, failure := range failures {
		job := failure.Item.Job
		if job == "" || isGiven[job] || h.items[job].Whole == "" {
			continue
		}
		command := h.items[job].Whole
		if isGiven[job] = true; h.run.OnRunner {
			command = cmp.Or(failure.Commands(h.roots).Whole, command)
		}
		h.line(h.options.paint(yellow, "A test set that fails in a part of its script may need an earlier one."))
		h.line("Run the whole script with: " + h.options.paint(bold, plaintext.Log.Printable(command)))
	}
}

// failuresOf has one failure for each case that failed, on the first of its profiles where it did.
func failuresOf(r *result.Result) (failures []reproduce.Failure) {
	for i := range r.Items {
		item := &r.Items[i]
		at := slices.IndexFunc(item.Profiles, func(o result.Outcome) bool { return o.Status.Failing() })
		if at < 0 {
			continue
		}
		leg := r.Legs[slices.IndexFunc(r.Legs, func(leg result.Leg) bool { return leg.Name == item.Profiles[at].ProfileName })]
		first, _ := item.Profiles[at].FirstFailure()
		failures = append(failures, reproduce.Failure{Item: item, Attempt: first, Julia: reproduce.ChannelFlag(reproduce.Channel(leg))})
	}
	return failures
}

func (h *human) commandsOf(failures []reproduce.Failure) (commands []string) {
	for _, failure := range failures {
		switch c := failure.Commands(h.roots); {
		case c.LeftOut > 0:
			commands = append(commands, c.InOrder+" # This leaves out "+result.Plural(c.LeftOut, "earlier item")+", which jlci bisect has.")
		case c.InOrder != "":
			commands = append(commands, c.InOrder)
		}
	}
	// Several failures outside a script's sets have the same.
	return slices.Compact(commands)
}

// describeAttempts says how an outcome of several attempts came about, with the seed that repeats its failure. It is "" for any other.
func describeAttempts(outcome *result.Outcome) string {
	switch {
	case outcome.Repeats != nil && outcome.Repeats.Failed == 0:
		return outcome.Repeats.String()
	case outcome.Seed == nil:
	case outcome.Repeats != nil:
		return fmt.Sprintf("%v, first with --seed %d", outcome.Repeats, *outcome.Seed)
	case outcome.Flaky:
		return fmt.Sprint("failed with --seed ", *outcome.Seed)
	}
	return ""
}
