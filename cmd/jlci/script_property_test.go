package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/merge"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// For more scripts: go test ./cmd/jlci -run 'TestGeneratedScripts/1.12' -timeout 0 -seed 100 -scripts 50
var (
	firstSeed   = flag.Uint64("seed", 0, "seed of the first generated script, in place of each Julia's own")
	scriptCount = flag.Uint64("scripts", 0, "number of generated scripts for each Julia, in place of a few")
)

// usualSeeds are few, since a script costs seconds. Scripts 26 and 56 exit with a failure pending, which is rare.
var usualSeeds = map[string]struct{ first, count uint64 }{"1.0": {1, 1}, "1.6": {2, 1}, "1.10": {21, 7}, "1.12": {52, 7}}

// TestGeneratedScripts compares jlci with plain Julia, and a script that is split or sharded with the whole.
func TestGeneratedScripts(t *testing.T) {
	t.Parallel()
	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			dir := newPackage(t, t.TempDir(), map[string]string{"Project.toml": project(t, "P") + testjulia.TestTarget})
			first := cmp.Or(*firstSeed, usualSeeds[version].first)
			var flags []string
			for offset := range cmp.Or(*scriptCount, usualSeeds[version].count) {
				t.Run(fmt.Sprint("seed ", first+offset), func(t *testing.T) { compareWithJulia(t, version, dir, first+offset, flags) })
				// The first run may precompile the worker for other tests too, so it does without.
				flags = []string{"--julia-arg=" + quickly(version)}
			}
		})
	}
}

// quickly is a flag that saves the time of compiling, which is most of a script's. Julia 1.0's interpreter crashes on an error.
func quickly(version string) string {
	if version == "1.0" {
		return "--optimize=0"
	}
	return "--compile=min"
}

func compareWithJulia(t *testing.T, version, dir string, seed uint64, flags []string) {
	script := generateScript(seed)
	defer func() {
		if t.Failed() {
			t.Logf("to see it again: -run 'TestGeneratedScripts/^%s$' -seed %d -scripts 1\n%s", version, seed, script)
		}
	}()
	script.write(t, filepath.Join(dir, "test"))
	plain, code := runPlainJulia(t, version, filepath.Join(dir, "test"))
	if plain.exitsWithFailurePending() {
		code = 1
	}
	r := prepare(t, version, dir, flags...)
	r.cmd.Args = append(r.cmd.Args, "--log-dir="+r.file("logs"))
	r.exits(code)
	observed := readTestimony(t, r.logs())
	t.Logf("exit code %d; plain Julia counts %v, and with jlci %v", code, plain.totals(), observed.totals())

	// The script must do the same under jlci, which only goes on where plain Julia stops at failed tests.
	shared := observed
	if code != 0 && !plain.exits() {
		shared = observed[:min(len(plain), len(observed))]
	}
	if !slices.Equal(plain, shared) {
		t.Errorf("plain Julia printed\n%v\nand with jlci\n%v", plain, observed)
	}
	if !script.mayStop && !slices.Contains(observed, observation{kind: "end"}) {
		t.Errorf("jlci did not go on to the last line:\n%v", observed)
	}

	// So what Test printed under jlci has plain Julia's totals, and those of the statements after them.
	got := totalsOf(&r.results)
	least, most := observed.certainTotals(), observed.totals()
	if got.Passed != most.Passed || got.Broken != most.Broken ||
		got.Failed < least.Failed || got.Failed > most.Failed || got.Errored < least.Errored || got.Errored > most.Errored {
		t.Errorf("jlci counts %v, and Test %v, or %v without the failures that need not count\n%s\n\n%v", got, most, least, r.caseLines(), observed)
	}

	mayPart := observed.exits() || script.mayCut && most.Failed+most.Errored > 0
	for _, way := range [][]string{{"--max-workers=2", "--env=WITNESS_PAUSE=1"}, {"--shard=1/2", "--shard=2/2"}} {
		results, verdict, output := runInParts(t, version, dir, append(slices.Clone(flags), "--split"), way)
		isSame := totalsOf(results) == got && verdict.Failed == (code != 0)
		t.Logf("%s: %d processes, the same results: %t", way[0], len(results.ProcessOrders), isSame)
		if !isSame && (!verdict.Failed || !mayPart) {
			t.Errorf("%s counts %v and is red: %t; the whole script counts %v\n%s\n%v", way[0], totalsOf(results), verdict.Failed, got, output, verdict.Problems)
		}
	}
}

func totalsOf(results *result.Result) (sum result.TestCounts) {
	for _, item := range results.Items {
		sum.Add(*item.Profiles[0].Counts)
	}
	return sum
}

// runInParts makes one run with the flags of way or, if those are shards, one for each. It merges their results.
func runInParts(t *testing.T, version, dir string, flags, way []string) (*result.Result, result.Verdict, string) {
	t.Helper()
	runs := [][]string{way}
	if strings.HasPrefix(way[0], "--shard") {
		runs = slices.Collect(slices.Chunk(way, 1))
	}
	var files []merge.File
	var output strings.Builder
	for _, own := range runs {
		r := prepare(t, version, dir, slices.Concat(flags, own)...).start()
		_ = r.cmd.Wait()
		results, err := ingest.ReadResults(r.file("results.json"))
		if output.Write(r.output.Bytes()); err != nil {
			t.Fatal(err, &output)
		}
		files = append(files, merge.File{File: ingest.File{Result: results}})
	}
	merged := merge.Files(files, merge.Options{}).Result
	return merged, result.Judge(merged, result.Policy{}), output.String()
}

func (s generatedScript) write(t *testing.T, dir string) {
	t.Helper()
	witness, err := os.ReadFile(filepath.Join("testdata", "witness.jl"))
	if err := cmp.Or(err, os.RemoveAll(dir)); err != nil {
		t.Fatal(err)
	}
	testjulia.WriteFiles(t, dir, s.files)
	testjulia.WriteFiles(t, dir, map[string]string{"witness.jl": string(witness)})
}

func runPlainJulia(t *testing.T, version, dir string) (testimony, int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testjulia.Path(t, version), "--startup-file=no", quickly(version), "runtests.jl")
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, testjulia.Env(testjulia.SharedDepot(t)), &stderr
	output, err := cmd.Output()
	code := cmd.ProcessState.ExitCode()
	if code != 0 && code != 1 || notFromTheScript.MatchString(string(output)+stderr.String()) {
		t.Fatalf("plain Julia could not run the script: %v\n%s\n%s", err, output, &stderr)
	}
	return readTestimony(t, string(output)), code
}

// notFromTheScript matches the errors of a script that is not what the generator meant, and so would test little.
var notFromTheScript = regexp.MustCompile(`syntax:|ParseError|UndefVarError|MethodError|SystemError|KeyError|could not open`)

func (r *run) logs() string {
	r.Helper()
	var text strings.Builder
	err := filepath.WalkDir(r.file("logs"), func(file string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(file)
		text.Write(content)
		return err
	})
	if err != nil {
		r.Fatal(err)
	}
	return text.String()
}

// observation is a line from witness.jl, or the first row of a summary from Test.
type observation struct {
	kind, name string
	counts     result.TestCounts
}

// testimony is what a script's output says that it did.
type testimony []observation

func readTestimony(t *testing.T, output string) (events testimony) {
	t.Helper()
	lines := strings.Split(output, "\n")
	for at, line := range lines {
		var e observation
		var columns, numbers []string
		if rest, ok := strings.CutPrefix(line, "witness "); ok {
			words := append(strings.Fields(rest), "")
			e.kind, e.name = words[0], words[1]
			if len(words) > 3 {
				columns, numbers = []string{"Pass", "Fail", "Error", "Broken"}, words[2:]
			}
		} else if _, header, ok := strings.Cut(line, "Test Summary:"); ok {
			// A summary has a column only if its first row has a number there.
			name, row, _ := strings.Cut(lines[at+1], "|")
			e.kind, e.name = "summary", strings.TrimSpace(name)
			columns, numbers = strings.Fields(header)[1:], strings.Fields(row)
		} else {
			continue
		}
		fields := map[string]*int64{"Pass": &e.counts.Passed, "Fail": &e.counts.Failed, "Error": &e.counts.Errored, "Broken": &e.counts.Broken}
		for index, column := range columns {
			if field := fields[column]; field != nil {
				var err error
				if *field, err = strconv.ParseInt(numbers[index], 10, 64); err != nil {
					t.Fatalf("%v in\n%s", err, output)
				}
			}
		}
		// An older Julia finishes a set of `@testset for` again if that throws.
		if e.kind != "summary" || len(events) == 0 || events[len(events)-1] != e {
			events = append(events, e)
		}
	}
	return events
}

func (events testimony) totals() (sum result.TestCounts) {
	for _, e := range events {
		sum.Add(e.counts)
	}
	return sum
}

// certainTotals leave out the failures that the script may have caught or kept to itself.
func (events testimony) certainTotals() (sum result.TestCounts) {
	for _, e := range events {
		if strings.Contains(e.name, excusable) {
			e.counts.Failed, e.counts.Errored = 0, 0
		}
		sum.Add(e.counts)
	}
	return sum
}

func (events testimony) exits() bool {
	return slices.ContainsFunc(events, func(e observation) bool { return e.kind == "exit" })
}

func (events testimony) exitsWithFailurePending() bool {
	return slices.ContainsFunc(events, func(e observation) bool { return e.name == "pending" && e.counts.Failed+e.counts.Errored > 0 })
}
