package install

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/textfile"
)

func TestParseLoadPath(t *testing.T) {
	home, err := paths.Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	pkg := filepath.Join(home, "P")
	for _, name := range []string{"JuliaProject.toml", filepath.Join("test", "runtests.jl")} {
		if err := textfile.WriteBytes(filepath.Join(pkg, name), nil); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(pkg, "test"))
	cases := map[string][]string{
		"": nil, "@.": {pkg}, "~": {home}, "~/env": {filepath.Join(home, "env")}, "../env": {filepath.Join(pkg, "env")},
		"@named" + string(os.PathListSeparator): {"@named", "@", "@v#.#", "@stdlib"},
	}
	if runtime.GOOS == "windows" {
		cases[`C:\a;d:/b/;\\host\share\c`] = []string{`C:\a`, `d:\b`, `\\host\share\c`}
	} else {
		cases["/a:/b/"] = []string{"/a", "/b"}
	}
	for value, want := range cases {
		if got, err := ParseLoadPath(value); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", value, got, err, want)
		}
	}
}
