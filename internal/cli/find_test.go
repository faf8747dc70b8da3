package cli

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
)

// dependencyAt is the files of a package D with one item.
func dependencyAt(dir string) map[string]string {
	return map[string]string{
		dir + "/Project.toml": "name = \"D\"\nuuid = \"87654321-0000-0000-0000-000000000000\"\n",
		dir + "/src/D.jl":     `@testitem "theirs" begin end`,
	}
}

func TestDepotsAreNotSearched(t *testing.T) {
	const separator = string(os.PathListSeparator)
	for name, c := range map[string]struct {
		dependency, also, link, path string
		env, args                    []string
		searched                     bool
	}{
		"absolute":              {dependency: "depot/packages/D/a1B2c", env: []string{"JULIA_DEPOT_PATH=ROOT/depot/"}},
		"relative, second":      {dependency: "ci/depot/dev/D", env: []string{"JULIA_DEPOT_PATH=nowhere" + separator + "ci/depot" + separator}},
		"by --env":              {dependency: "depot/dev/D", args: []string{"--env", "JULIA_DEPOT_PATH=depot"}},
		"by --env-json":         {dependency: "depot/dev/D", args: []string{"--env-json", `{"JULIA_DEPOT_PATH": "depot"}`}},
		"replaced by --env":     {dependency: "depot/dev/D", env: []string{"JULIA_DEPOT_PATH=depot"}, args: []string{"--env", "JULIA_DEPOT_PATH=other"}},
		"under the home":        {dependency: "home/depot/dev/D", env: []string{"HOME=ROOT/home", "JULIA_DEPOT_PATH=~/depot"}},
		"through a link":        {dependency: "depot/dev/D", link: "link", env: []string{"JULIA_DEPOT_PATH=link"}},
		"the default, a link":   {dependency: "depot/dev/D", link: ".julia", env: []string{"HOME=ROOT"}},
		"the cache":             {dependency: "cache/D", env: []string{"JLCI_CACHE_DIR=cache"}},
		"the checkout itself":   {dependency: "packages/D/a1B2c", env: []string{"JULIA_DEPOT_PATH=."}},
		"the test folder":       {dependency: "test/packages/D/a1B2c", env: []string{"JULIA_DEPOT_PATH=test"}},
		"not named":             {dependency: "old/packages/D/a1B2c", also: "old/compiled/v1.10/D.ji"},
		"not named, developed":  {dependency: "old/dev/D", also: "old/logs/manifest_usage.toml"},
		"a name that starts so": {dependency: "depot2/D", also: "depot/x", env: []string{"JULIA_DEPOT_PATH=depot"}, searched: true},
		"own packages":          {dependency: "packages/D", also: "artifacts/x", env: []string{"JULIA_DEPOT_PATH=."}, searched: true},
		"own dev folder":        {dependency: "dev/D", also: "logs/x", searched: true},
		"path in dev":           {dependency: "depot/dev/D", path: "depot/dev/D", env: []string{"JULIA_DEPOT_PATH=depot"}, searched: true},
		"path installed":        {dependency: "depot/packages/D/a1B2c", path: "depot/packages/D", env: []string{"JULIA_DEPOT_PATH=depot"}, searched: true},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"test/t.jl": `@testitem "ours" begin end`}
			maps.Copy(files, dependencyAt(c.dependency))
			if c.also != "" {
				files[c.also] = ""
			}
			dir := newListFixture(t, files).dir
			t.Chdir(dir)
			if c.link != "" {
				if err := os.Symlink("depot", c.link); err != nil && runtime.GOOS == "windows" {
					t.Skip("needs the right to make links")
				}
			}
			var out strings.Builder
			h := commandtest.Host(&out, &out)
			for _, entry := range c.env {
				h.Env = append(h.Env, strings.ReplaceAll(entry, "ROOT", dir))
			}
			code := Main(t.Context(), h, append([]string{"list", filepath.Join(dir, c.path)}, c.args...))
			if code != command.ExitPassed || strings.Contains(out.String(), "theirs") != c.searched || strings.Contains(out.String(), "ours") != (c.path == "") {
				t.Errorf("exit %d\n%s", code, &out)
			}
		})
	}
}

func TestInterruptedSearch(t *testing.T) {
	t.Parallel()
	f := newListFixture(t, map[string]string{"test/t.jl": itemsToSelect})
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, name := range []string{"list", "run"} {
		var out strings.Builder
		h := commandtest.Host(&out, &out, "JLCI_CACHE_DIR="+f.cache)
		if code := Main(ctx, h, []string{name, f.dir, "--julia-cmd=no-such-julia"}); code != command.ExitInterrupted || out.Len() > 0 {
			t.Errorf("%s: exit %d\n%s", name, code, &out)
		}
	}
}

func TestInterruptedListingThatNobodyReads(t *testing.T) {
	t.Parallel()
	f := newListFixture(t, map[string]string{"test/t.jl": itemsToSelect})
	for _, format := range []string{"table", "json"} {
		ctx, interrupt := context.WithCancel(t.Context())
		reader, writer := io.Pipe()
		go func() {
			_, _ = reader.Read(make([]byte, 1))
			interrupt()
		}()
		if code := Main(ctx, commandtest.Host(writer, io.Discard), []string{"list", f.dir, "--format", format}); code != command.ExitInterrupted {
			t.Errorf("%s: exit %d", format, code)
		}
		reader.Close()
	}
}
