package result

import "testing"

func TestStrip(t *testing.T) {
	roots := RootsOf([]Leg{{Root: "/app"}, {Root: `D:\a\P\P`}})
	for text, want := range map[string]string{
		`at /app/test/a.jl:3 and /app/b.jl`: `at test/a.jl:3 and b.jl`,
		`at d:\a\P\P\test\a.jl:3`:           `at test/a.jl:3`,
		`"D:\\a\\P\\P\\test\\a.jl"`:         `"test/a.jl"`,
		`/usr/app/x /application/x`:         `/usr/app/x /application/x`,
	} {
		if got := roots.Strip(text); got != want {
			t.Errorf("Strip(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestRootsWithDriveLettersAndShares(t *testing.T) {
	roots := RootsOf([]Leg{{Root: `d:\r`}, {Root: `D:\r\nested\`}, {Root: `E:\`}, {Root: `\\host\share\r`}})
	for uri, want := range map[string]repositoryPath{
		"file:///D:/r/test/a.jl":        {"test/a.jl", true},
		"file:///d%3A/r/test/a.jl":      {"test/a.jl", true},
		`d:\r\nested\a.jl`:              {"a.jl", true},
		`e:\a.jl`:                       {"a.jl", true},
		"file://host/share/r/test/a.jl": {"test/a.jl", true},
		`\\host\share\r\test\a.jl`:      {"test/a.jl", true},
		`.\test\a.jl`:                   {"test/a.jl", true},
		`..\a.jl`:                       {"../a.jl", false},
		`C:\r\a.jl`:                     {"C:/r/a.jl", false},
		`D:\r2\a.jl`:                    {"D:/r2/a.jl", false},
		"file://other/share/r/a.jl":     {"//other/share/r/a.jl", false},
	} {
		if path, inside := roots.Relative(uri); (repositoryPath{path, inside}) != want {
			t.Errorf("%s is at %q, inside: %t; want %v", uri, path, inside, want)
		}
	}
	if got := roots.Strip(`at \\host\share\r\test\a.jl:3`); got != "at test/a.jl:3" {
		t.Errorf("got %q", got)
	}
}

func TestALegsRootComesBeforeAnInferredOne(t *testing.T) {
	roots := (&Result{Legs: []Leg{{Root: "/w"}}, InferredRoots: []string{"/w/r", "/other"}}).Roots()
	for uri, want := range map[string]string{"/w/r/a.jl": "r/a.jl", "/other/a.jl": "a.jl"} {
		if path, _ := roots.Relative(uri); path != want {
			t.Errorf("%s is at %q, want %q", uri, path, want)
		}
	}
}
