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
