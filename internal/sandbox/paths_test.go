package sandbox

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestPathsInAFileAreMadeAbsolute(t *testing.T) {
	cases := []struct{ dir, written, want string }{
		{"/pkg/P", "../Near", "/pkg/Near"},
		{"/pkg/P", `..\Near`, "/pkg/Near"},
		{"/pkg/P", "/other/./Near/", "/other/Near"},
	}
	if runtime.GOOS == "windows" {
		cases = []struct{ dir, written, want string }{
			{`C:\pkg\P`, "../Near", `C:\pkg\Near`},
			{`C:\pkg\P`, `..\Near`, `C:\pkg\Near`},
			{`C:\pkg\P`, `D:\lib\Near`, `D:\lib\Near`},
			{`C:\pkg\P`, "D:/lib/Near/", `D:\lib\Near`},
			{`C:\pkg\P`, `\\host\share\Near`, `\\host\share\Near`},
			{`\\host\share\P`, `..\Near`, `\\host\share\Near`},
			{`\\host\share\P`, `..\..\Near`, `\\host\share\Near`},
		}
	}
	for _, c := range cases {
		if path, url := absoluteSource(c.dir, c.written, c.written); path != c.want || filepath.Clean(url) != c.want {
			t.Errorf("%s in %s: got the path %s and the URL %s, want %s", c.written, c.dir, path, url, c.want)
		}
	}
}

func TestAURLWithAColonIsLeftAsItIs(t *testing.T) {
	for _, written := range []string{"https://example.invalid/P.jl", "git@example.invalid:P.jl", `D:\repositories\P`} {
		if _, url := absoluteSource(t.TempDir(), "", written); url != written {
			t.Errorf("%s became %s", written, url)
		}
	}
}

func TestWindowsPathsSurviveInAManifest(t *testing.T) {
	for _, path := range []string{`C:\Users\new\P`, `\\host\share\tests\P`} {
		text := manifest{"u": {name: "P", UUID: "u", Path: path}}.format(fixtureWithoutJulia(t, "1.12.0").julia, nil)
		var file struct{ Deps map[string][]manifestEntry }
		if _, err := toml.Decode(text, &file); err != nil || file.Deps["P"][0].Path != path {
			t.Errorf("%s was written as:\n%s%v", path, text, err)
		}
	}
}
