package ingest

import (
	"testing"

	"github.com/jlci/jlci/internal/result"
)

func TestRootsOfOtherProducers(t *testing.T) {
	const id = "P@0123abcd/test/t.jl::x"
	for _, c := range []struct{ uri, id, workspace, want string }{
		{"file:///home/runner/work/R/R/lib/P/test/t.jl", id, "", "lib/P/test/t.jl"},
		{"file:///Users/runner/work/R/R/test/t.jl", "", "", "test/t.jl"},
		{"file:///d%3A/a/R/R/test/t.jl", "", "", "test/t.jl"},
		{"file:///__w/R/R/test/t.jl", "", "", "test/t.jl"},
		{"file:///srv/my%20repo/lib/P/test/t.jl", id, "/srv/my repo", "lib/P/test/t.jl"},
		{"file:///elsewhere/P/test/t.jl", id, "/srv/repo", "test/t.jl"},
		{"file:///home/runner/work/R/S/t.jl", "", "", "/home/runner/work/R/S/t.jl"},
		{`.\test\t.jl`, "", "", "test/t.jl"},
	} {
		r := Normalize(&result.Result{Items: []result.Item{{URI: c.uri, ID: c.id, Profiles: []result.Outcome{{ProfileName: "Default"}}}}}, c.workspace)
		if got, _ := r.Roots().Relative(c.uri); got != c.want {
			t.Errorf("%s is at %q, want %q", c.uri, got, c.want)
		}
	}
}

// LCOV and JUnit name no leg in which a root could be recorded.
func TestARunnersRootIsKnownWhereverAPathShowsIt(t *testing.T) {
	messages := func(uri, frame string) []result.Message {
		return []result.Message{{URI: uri, StackFrames: []result.Frame{{URI: frame}}}}
	}
	uri := func(name string) string { return "file:///D:/a/" + name + "/" + name + "/src/a.jl" }
	roots := Normalize(&result.Result{
		Legs: []result.Leg{{Name: "L", Root: "/elsewhere"}},
		Items: []result.Item{{URI: uri("item"), Profiles: []result.Outcome{{
			ProfileName: "L", Messages: messages(uri("message"), uri("frame")), EarlierAttempts: []result.Attempt{{Messages: messages(uri("attempt"), "")}},
		}}}},
		Coverage:         []result.FileCoverage{{URI: uri("coverage")}},
		DefinitionErrors: []result.Diagnostic{{URI: uri("error")}},
		Warnings:         []result.Diagnostic{{URI: uri("warning")}},
	}, "").Roots()
	for _, name := range []string{"item", "message", "frame", "attempt", "coverage", "error", "warning"} {
		if path, inside := roots.Relative(uri(name)); path != "src/a.jl" || !inside {
			t.Errorf("the path of the %s is %s", name, path)
		}
	}
}
