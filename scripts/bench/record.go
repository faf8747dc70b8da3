//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

// record is what one `jlci run` found.
type record struct {
	usage
	results result.Result
	// reused counts the methods that came from the compile cache.
	reused int
}

// recordRun takes a red suite for no error, but a run without results for one.
func (b *bench) recordRun(dir string, env []string, flags ...string) (*record, error) {
	resultsFile, eventsFile := filepath.Join(b.dir, "results.json"), filepath.Join(b.dir, "events.jsonl")
	command := b.jlciRun("jlci", dir, env, append([]string{"--results-json=" + resultsFile, "--report=jsonl=" + eventsFile}, flags...)...)
	command.reset = func() error { return errors.Join(os.RemoveAll(resultsFile), os.RemoveAll(eventsFile)) }
	used, err := b.execute(command)
	if err != nil {
		return nil, err
	}
	results, resultsErr := os.ReadFile(resultsFile)
	events, eventsErr := os.ReadFile(eventsFile)
	if used.exitCode != 0 && used.exitCode != 1 || resultsErr != nil || eventsErr != nil {
		return nil, errors.New(b.describeExit(command.name, used.exitCode))
	}
	r, events := &record{usage: used}, bytes.TrimSpace(events)
	var finished event.Event
	err = errors.Join(json.Unmarshal(results, &r.results), json.Unmarshal(events[bytes.LastIndexByte(events, '\n')+1:], &finished))
	if finished.CompileCache != nil {
		r.reused = finished.CompileCache.Reused
	}
	return r, err
}

func (r *record) totals() (total result.TestTotal) {
	for _, item := range r.results.Items {
		for _, outcome := range item.Profiles {
			total.Include(outcome.Tests())
		}
	}
	return total
}

func (r *record) statusOfCases() map[string]string {
	statuses := map[string]string{}
	for _, item := range r.results.Items {
		for _, outcome := range item.Profiles {
			statuses[item.ID] += string(outcome.Status)
		}
	}
	return statuses
}

func (r *record) statusOfLines(dir string) map[string]string {
	statuses := map[string]string{}
	for _, file := range r.results.Coverage {
		name := strings.TrimPrefix(result.URIPath(file.URI), dir+"/")
		for i, hits := range file.Coverage {
			if line := fmt.Sprintf("%s:%d", name, i+1); hits != nil && *hits > 0 {
				statuses[line] = "covered"
			} else if hits != nil {
				statuses[line] = "uncovered"
			}
		}
	}
	return statuses
}

// differences says what two runs in dir disagree on.
func differences(uncached, cached *record, dir string) []string {
	var found []string
	if uncached.exitCode != cached.exitCode {
		found = append(found, fmt.Sprintf("exit code %d → %d", uncached.exitCode, cached.exitCode))
	}
	if uncached.totals() != cached.totals() {
		found = append(found, fmt.Sprintf("totals %+v → %+v", uncached.totals(), cached.totals()))
	}
	return slices.Concat(found,
		changedStatuses("case", uncached.statusOfCases(), cached.statusOfCases()),
		changedStatuses("line", uncached.statusOfLines(dir), cached.statusOfLines(dir)))
}

func changedStatuses(noun string, before, after map[string]string) []string {
	const mostShown = 5
	all := maps.Clone(before)
	maps.Copy(all, after)
	var changed []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if before[key] != after[key] {
			changed = append(changed, fmt.Sprintf("%s %q → %q", key, before[key], after[key]))
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return []string{result.Plural(len(changed), noun) + ": " + strings.Join(changed[:min(len(changed), mostShown)], ", ")}
}
