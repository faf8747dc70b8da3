package result

import "testing"

func TestFileURIs(t *testing.T) {
	for _, c := range []struct{ path, uri, slashed string }{
		{"/my pkg/é#1/a%.jl", "file:///my%20pkg/%C3%A9%231/a%25.jl", "/my pkg/é#1/a%.jl"},
		{`d:\a\R\t.jl`, "file:///D:/a/R/t.jl", "D:/a/R/t.jl"},
		{`\\host\share\t.jl`, "file://host/share/t.jl", "//host/share/t.jl"},
		{"", "", ""},
	} {
		if uri := FileURI(c.path); uri != c.uri || URIPath(uri) != c.slashed {
			t.Errorf("%s became %s and then %s", c.path, uri, URIPath(uri))
		}
	}
	if path, inside := RelativePath(`D:\a\R`, "file:///d%3A/a/R/test/t.jl"); path != "test/t.jl" || !inside {
		t.Error(path, inside)
	}
	if path, inside := RelativePath("/a/Foo", "file:///a/Foo2/t.jl"); path != "/a/Foo2/t.jl" || inside {
		t.Error(path, inside)
	}
}

func TestWindowsPathsOnAnySystem(t *testing.T) {
	for text, want := range map[string]string{
		`c:\r\t.jl`: "C:/r/t.jl", "c:/r/t.jl": "C:/r/t.jl", "c:": "C:", `\\host\share\t.jl`: "//host/share/t.jl",
		"file:///c:/r/t.jl": "C:/r/t.jl", "file:///c%3A/my%20r/t.jl": "C:/my r/t.jl", "file://localhost/c:/t.jl": "C:/t.jl",
		"file://host/c$/t.jl": "//host/c$/t.jl",
	} {
		if got := URIPath(text); got != want || !IsAbsolute(got) || URIPath(FileURI(got)) != want {
			t.Errorf("URIPath(%q) = %q, whose URI is %q; want %q", text, got, FileURI(got), want)
		}
	}
	// On Unix these are ordinary names.
	for _, path := range []string{"c:t.jl", "cd:/t.jl", `/r/a\b.jl`} {
		if got := Slashed(path); got != path {
			t.Errorf("Slashed(%q) = %q", path, got)
		}
	}
}
