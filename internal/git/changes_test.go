package git

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/kballard/go-shellquote"

	"github.com/jlci/jlci/internal/git/gittest"
)

type files = map[string]string

// changesIn gives each file's ranges as text, and leaves out the files that have none.
func changesIn(t *testing.T, dir, root, ref string, env ...string) (files, error) {
	t.Helper()
	repository, err := Open(t.Context(), dir, root, append(gittest.Env(), env...))
	if err != nil {
		return nil, err
	}
	changes, err := repository.Changes(t.Context(), ref)
	described := files{}
	for path, lines := range changes {
		if len(lines) > 0 {
			described[path] = fmt.Sprint(lines)
		}
	}
	return described, err
}

func wantChanges(t *testing.T, r gittest.Repository, ref string, want files, env ...string) {
	t.Helper()
	got, err := changesIn(t, r.Dir, r.Dir, ref, env...)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func crlf(text string) string {
	return strings.ReplaceAll(text, "\n", "\r\n")
}

func TestSettingsAndOddNamesChangeNothing(t *testing.T) {
	t.Parallel()
	names := []string{"plain.jl", "b/with space .jl", "ünï/日本.jl", "-dash.jl", "main", "dev/null", "[a]%41#.jl"}
	if runtime.GOOS == "linux" {
		names = append(names, `quo"te \n.jl`, "tab\tline\n.jl", "*.jl", ":(top)x", "not utf-8 \xff\".jl")
	}
	before := files{"old.jl": gittest.Numbered("moved", 20), "gone.jl": "gone\n", "checkout.jl": "a\nb\n", "dos.jl": crlf("a\nb\nc\n"), "converted.jl": "a\nb\n"}
	after := files{"new.jl": before["old.jl"] + "added\n", "dos.jl": crlf("a\nB\nc\n"), "converted.jl": crlf("a\nb\n")}
	want := files{"new.jl": "[21]", "dos.jl": "[2]", "converted.jl": "[1-2]", "plain.jl": "[1 3-5 8]"}
	for i, name := range names {
		text := gittest.Numbered(fmt.Sprint("f", i), 3)
		// These lines look like a diff's headers, and one is longer than the reader's buffer.
		before[name], after[name] = text+"-- a/x\n", "new\n"+strings.Replace(text, "\n", "\n++ b/x\n@@ -1 +1 @@\x00\n"+strings.Repeat("+", 3*maxLineBytes)+"\n", 1)
		if i > 0 {
			want[strings.ToValidUTF8(name, "\uFFFD")] = "[1 3-5]"
		}
	}
	r := gittest.New(t, before)
	r.Git("switch", "--create", "topic")
	r.Git("rm", "old.jl", "gone.jl")
	r.Commit(after)
	r.Write(files{"plain.jl": crlf(after["plain.jl"]) + "uncommitted", "checkout.jl": crlf("a\nb\n")})
	wantChanges(t, r, "main", want)

	r.Write(files{".git/info/attributes": "* diff=mine\nplain.jl -diff\n", "order": "plain.jl\n"})
	for name, value := range map[string]string{
		"diff.noprefix": "true", "diff.mnemonicPrefix": "true", "diff.dstPrefix": "z/", "diff.renames": "false", "diff.renameLimit": "1",
		"diff.context": "9", "diff.interHunkContext": "9", "diff.algorithm": "patience", "diff.relative": "true", "diff.orderFile": "order",
		"diff.external": "false", "diff.mine.command": "false", "diff.mine.textconv": "sort", "diff.suppressBlankEmpty": "true",
		"color.ui": "always", "core.quotePath": "false", "core.autocrlf": "true",
	} {
		r.Git("config", name, value)
	}
	wantChanges(t, r, "main", want, "GIT_DIFF_OPTS=--unified=7", "GIT_EXTERNAL_DIFF=false", "GIT_DIR=elsewhere", "GIT_INDEX_FILE=elsewhere")
}

func TestLinesAreThoseOfTheWorkTreeSinceTheMergeBase(t *testing.T) {
	t.Parallel()
	a, b := gittest.Numbered("a", 5), gittest.Numbered("b", 9)
	r := gittest.New(t, files{"lib/a.jl": a, "lib/b.jl": b, "undone.jl": "1\n", "theirs.jl": "1\n", ".gitignore": "ignored.jl\n"})
	r.Git("branch", "topic")
	r.Commit(files{"theirs.jl": "2\n"})
	r.Git("switch", "topic")
	r.Commit(files{"lib/a.jl": a + "committed\n", "lib/b.jl": b + "committed\n", "undone.jl": "2\n"})
	r.Git("mv", "lib/b.jl", "lib/c.jl")
	r.Write(files{"lib/a.jl": "staged\n" + a + "committed\n"})
	r.Git("add", "lib/a.jl")
	r.Write(files{"lib/a.jl": "unstaged\n\nstaged\n" + a + "committed\n", "undone.jl": "1\n", "lib/untracked.jl": "1\n", "ignored.jl": "1\n"})
	index, _ := os.ReadFile(filepath.Join(r.Dir, ".git", "index"))
	wantChanges(t, r, "main", files{"lib/a.jl": "[1-3 9]", "lib/c.jl": "[10]"})
	if now, _ := os.ReadFile(filepath.Join(r.Dir, ".git", "index")); string(now) != string(index) {
		t.Error("the index changed")
	}

	lib, checkout := filepath.Join(r.Dir, "lib"), filepath.Base(r.Dir)
	for root, prefix := range map[string]string{lib: "", filepath.Dir(r.Dir): checkout + "/lib/"} {
		if got, err := changesIn(t, lib, root, "main"); err != nil || !maps.Equal(got, files{prefix + "a.jl": "[1-3 9]", prefix + "c.jl": "[10]"}) {
			t.Errorf("from %s: %v, %v", root, got, err)
		}
	}
	repository, _ := Open(t.Context(), lib, r.Dir, gittest.Env())
	if got, err := repository.Untracked(t.Context()); err != nil || fmt.Sprint(got) != "[lib/untracked.jl]" {
		t.Errorf("untracked: %v, %v", got, err)
	}
}

func TestABaseThatAShallowCloneLacksSaysHowToGetIt(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t, files{"a.jl": "1\n"})
	origin.Git("switch", "--create", "topic")
	origin.Commit(files{"a.jl": "1\n2\n"})
	for _, hasTip := range []bool{false, true} {
		clone := origin.ShallowClone(1)
		if hasTip {
			clone.Git("fetch", "--depth=1", "origin", "main:refs/remotes/origin/main")
		}
		_, err := changesIn(t, clone.Dir, clone.Dir, "origin/main")
		advice := regexp.MustCompile(`shallow clone.*; run git (.*), or .*fetch-depth: 0`).FindStringSubmatch(fmt.Sprint(err))
		if advice == nil {
			t.Fatalf("got %v", err)
		}
		words, _ := shellquote.Split(advice[1])
		clone.Git(words...)
		wantChanges(t, clone, "origin/main", files{"a.jl": "[2]"})
		if _, err := changesIn(t, clone.Dir, clone.Dir, "main"); !strings.Contains(fmt.Sprint(err), "did you mean origin/main?") {
			t.Errorf("got %v", err)
		}
	}
}

func TestWrongBases(t *testing.T) {
	t.Parallel()
	r := gittest.New(t, files{"a.jl": "1\n"})
	r.Git("switch", "--orphan", "apart")
	r.Commit(files{"b.jl": "1\n"})
	for ref, says := range map[string]string{
		"main": "no commit in common", "mian": "no such commit", "main..apart": "no such commit", "^apart": "no such commit", "apart:b.jl": "no such commit",
		"b.jl": "no such commit", "--all": "no such commit", "--output=written": "no such commit",
	} {
		if _, err := changesIn(t, r.Dir, r.Dir, ref); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s: got %v", ref, err)
		}
	}
	if status := r.Git("status", "--short"); status != "" {
		t.Errorf("the work tree changed: %s", status)
	}
}

func TestAddedLines(t *testing.T) {
	for hunks, want := range map[string]string{
		"@@ -1,4 +1,5 @@ f(x)\n a\n-b\n+B\n+C\n\n d\n@@ -9 +10,2 @@\n-y\n\\ No newline at end of file\n+y\n+z": "[2-3 10-11] <nil>",
		"@@ -1,2 +0,0 @@\n-a\n-b": "[] <nil>",
		"@@ -1,2 +1,3 @@\n a\n+b": "[] the diff is cut short",
		"@@ what @@":              `[] the diff has a hunk that starts with "@@ what @@"`,
	} {
		if lines, err := AddedLines(hunks); fmt.Sprint(lines, " ", err) != want {
			t.Errorf("%q: got %v, %v; want %s", hunks, lines, err, want)
		}
	}
}
