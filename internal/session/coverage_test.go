package session

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/git/gittest"
	"github.com/jlci/jlci/internal/option"
)

func TestABaseNeedsAPackageWhoseChangesGitSees(t *testing.T) {
	t.Parallel()
	r := gittest.New(t, map[string]string{".gitignore": "Ignored\n", "other.jl": ""})
	for i, name := range []string{"Ignored", "Nested", "Second", "Untracked"} {
		r.Write(map[string]string{
			name + "/Project.toml":        fmt.Sprintf("name = %q\nuuid = \"0b7e9d14-63c2-4a5f-b8d1-7f2e4c6a903%d\"\n", name, i),
			name + "/src/" + name + ".jl": "",
			name + "/test/a.jl":           `@testitem "a" begin end`,
		})
	}
	gittest.Init(t, filepath.Join(r.Dir, "Nested"), nil)
	gittest.Init(t, filepath.Join(r.Dir, "Second"), nil)
	for names, refused := range map[string]bool{"Ignored": true, "Nested Second": true, "Nested": false, "Untracked": false, "Nested Untracked": false} {
		p := planner{session: New(Config{Env: gittest.Env()}), request: option.Defaults[Request]()}
		p.request.Coverage.Base = "main"
		for name := range strings.FieldsSeq(names) {
			p.request.Paths = append(p.request.Paths, filepath.Join(r.Dir, name))
		}
		var err error
		if p.Listing, err = p.session.List(t.Context(), p.request.Query); err != nil {
			t.Fatal(err)
		}
		if err = p.planCoverage(t.Context()); (err != nil) != refused || refused && !strings.Contains(err.Error(), "git cannot tell what changed in") {
			t.Errorf("%s: got %v", names, err)
		}
		p.session.Close(t.Context())
	}
}
