package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/git/gittest"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

// randomHistory edits the files of a repository. Each file is a list of lines with their ends.
type randomHistory struct {
	gittest.Repository
	random *rand.Rand
	files  map[string][]string
	made   int
}

// newLines repeat some texts, as source does, which leaves a diff more than one way to align them.
func (h *randomHistory) newLines(count int, end string) (lines []string) {
	for range count {
		h.made++
		lines = append(lines, []string{"end", "", fmt.Sprintf("function f%d(x)", h.made), fmt.Sprintf("    g(x, %d)", h.made), fmt.Sprintf("    x += %d", h.made)}[h.random.IntN(5)]+end)
	}
	return lines
}

func (h *randomHistory) newName() string {
	h.made++
	return fmt.Sprintf([]string{"src/f%d.jl", "src/in a folder/f%d.jl", "ext/f%d.jl"}[h.random.IntN(3)], h.made)
}

func (h *randomHistory) put(name string, lines []string) {
	h.files[name] = lines
	h.Write(map[string]string{name: strings.Join(lines, "")})
}

func (h *randomHistory) add(count int) {
	for i := range count {
		h.put(h.newName(), h.newLines(30+h.random.IntN(30), []string{"\n", "\r\n"}[i%2]))
	}
}

func (h *randomHistory) edited(name string) []string {
	lines, end := slices.Clone(h.files[name]), "\n"
	if strings.HasSuffix(lines[0], "\r\n") {
		end = "\r\n"
	}
	for range 1 + h.random.IntN(3) {
		at := h.random.IntN(len(lines) - 3)
		lines = slices.Replace(lines, at, at+h.random.IntN(4), h.newLines(h.random.IntN(5), end)...)
	}
	return lines
}

// change does each kind of thing to some file, and edits half of the others.
func (h *randomHistory) change() {
	names := slices.Sorted(maps.Keys(h.files))
	h.random.Shuffle(len(names), func(i, k int) { names[i], names[k] = names[k], names[i] })
	h.put(h.newName(), h.files[names[0]])
	h.put(h.newName(), h.edited(names[1]))
	for _, name := range names[:3] {
		h.Git("rm", "--", name)
		delete(h.files, name)
	}
	h.put(names[3], strings.SplitAfter(strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(strings.Join(h.files[names[3]], "")), "\r", ""), "\n", "\r\n"), "\n"))
	for _, name := range names[4 : 4+len(names)/2] {
		h.put(name, h.edited(name))
	}
	h.add(2)
	h.Commit(nil)
}

// lcov gives random hits to some lines of every file. It returns those that have none too.
func (h *randomHistory) lcov() (text string, missed map[string][]int) {
	missed = map[string][]int{}
	for _, name := range slices.Sorted(maps.Keys(h.files)) {
		text += "SF:" + name + "\n"
		for i := range h.files[name] {
			hits := h.random.IntN(4) - 1
			if hits >= 0 {
				text += fmt.Sprintf("DA:%d,%d\n", i+1, hits)
			}
			if hits == 0 {
				missed[name] = append(missed[name], i+1)
			}
		}
		text += "end_of_record\n"
	}
	return text, missed
}

type patchCoverage struct {
	Total, Covered int
	Missed         map[string][]int
}

func TestChangedLinesAgreeWithDiffCover(t *testing.T) {
	diffCover := testjulia.Tool(t, "readers", "diff-cover")
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := &randomHistory{Repository: gittest.New(t, nil), random: rand.New(rand.NewPCG(seed, 0)), files: map[string][]string{}}
			h.add(16)
			h.Commit(nil)
			h.Git("branch", "topic")
			start := maps.Clone(h.files)
			h.change()
			h.Git("switch", "topic")
			h.files = start
			h.change()
			h.change()
			// diff-cover does not renumber a file's committed lines after an uncommitted edit, so those are in other files.
			committed, edits := h.Git("diff", "--name-only", "main..."), 0
			for _, name := range slices.Sorted(maps.Keys(h.files)) {
				if !strings.Contains(committed, name) {
					h.put(name, h.edited(name))
					if edits++; edits%2 == 0 {
						h.Git("add", "--", name)
					}
				}
			}
			h.add(2)
			lcov, neverRan := h.lcov()
			out := t.TempDir()
			testjulia.WriteFiles(t, out, map[string]string{"lcov.info": lcov})
			t.Chdir(h.Dir)

			want := askDiffCover(t, diffCover, out)
			code, printed, _ := runReport(t, nil, filepath.Join(out, "lcov.info"), "--base=main", "--allow-empty", "--format=json")
			var summary struct {
				PatchCoverage struct {
					Total, Covered int
					Missed         map[string][]result.LineRange
				}
			}
			if err := json.Unmarshal([]byte(printed), &summary); err != nil || code != 0 {
				t.Fatalf("exit code %d, %v:\n%s", code, err, printed)
			}
			got := patchCoverage{summary.PatchCoverage.Total, summary.PatchCoverage.Covered, map[string][]int{}}
			for name, ranges := range summary.PatchCoverage.Missed {
				got.Missed[name] = slices.DeleteFunc(neverRan[name], func(line int) bool {
					return !slices.ContainsFunc(ranges, func(r result.LineRange) bool { return r.First <= line && line <= r.Last })
				})
			}
			if diff := cmp.Diff(want, got); diff != "" || len(want.Missed) < 5 {
				t.Errorf("%d files with missed lines (-diff-cover +jlci):\n%s", len(want.Missed), diff)
			}
		})
	}
}

// askDiffCover reads lcov.info in dir.
func askDiffCover(t *testing.T, program, dir string) patchCoverage {
	t.Helper()
	file := filepath.Join(dir, "diff-cover.json")
	cmd := exec.CommandContext(t.Context(), program, filepath.Join(dir, "lcov.info"), "--compare-branch=main", "--include-untracked", "--json-report", file)
	cmd.Env = gittest.Env()
	output, err := cmd.CombinedOutput()
	text, _ := os.ReadFile(file)
	var report struct {
		Total  int `json:"total_num_lines"`
		Missed int `json:"total_num_violations"`
		Files  map[string]struct {
			Missed []int `json:"violation_lines"`
		} `json:"src_stats"`
	}
	if err != nil || json.Unmarshal(text, &report) != nil {
		t.Fatalf("diff-cover: %v\n%s", err, output)
	}
	answer := patchCoverage{report.Total, report.Total - report.Missed, map[string][]int{}}
	for name, stats := range report.Files {
		if len(stats.Missed) > 0 {
			answer.Missed[name] = stats.Missed
		}
	}
	return answer
}
