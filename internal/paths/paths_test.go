package paths

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestWithin(t *testing.T) {
	cases := map[[2]string]bool{{"/a", "/a"}: true, {"/a", "/a/b/c"}: true, {"/a", "/ab"}: false, {"/a/b", "/a"}: false, {"/a", "/a/..b"}: true}
	if runtime.GOOS == "windows" {
		cases = map[[2]string]bool{
			{`C:\a`, `c:\A\b`}: true, {`C:\`, `C:\a`}: true, {`C:\a`, `D:\a\b`}: false, {`C:\a`, `C:\ab`}: false,
			{`\\host\share\a`, `\\host\share\a\b`}: true, {`\\host\share\a`, `\\host\backup\a\b`}: false,
		}
	}
	for pair, want := range cases {
		if got := Within(pair[0], pair[1]); got != want {
			t.Errorf("%s within %s: got %v", pair[1], pair[0], got)
		}
	}
}

func TestExpandHome(t *testing.T) {
	for path, want := range map[string]string{"~": "home", "~/a/b": filepath.Join("home", "a", "b"), "~other/a": "~other/a", "a/~": "a/~"} {
		if got := ExpandHome(path, "home"); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestRepositoryRoot(t *testing.T) {
	top, err := Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	clone, inner := filepath.Join(top, "clone"), filepath.Join(top, "clone", "lib")
	for _, dir := range []string{filepath.Join(clone, ".git"), inner} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for workspace, want := range map[string]string{"": clone, top: top, t.TempDir(): clone, filepath.Join(top, "absent"): clone} {
		if got := RepositoryRoot(inner, workspace); got != want {
			t.Errorf("with the workspace %q: got %s, want %s", workspace, got, want)
		}
	}
}
