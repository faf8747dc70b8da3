package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/jlci/jlci/internal/testjulia"
)

func TestFetch(t *testing.T) {
	onJulias(t, []string{"1.6", "1.10"}, func(f *fixture) {
		testjulia.WriteFiles(f, f.repository("Down"), files{"deps/build.jl": `error("not to be run")`})
		f.publish(release{"Down", "1.2.0", nil}, release{"Down", "1.10.0", map[string]int{"Unknown": 1}}, release{"Down", "2.0.0", nil})
		f.needJulia2("Down")
		f.publish(release{"Down", "3.0.0", nil})
		f.yank("Down")
		f.publish(release{"Future", "1.0.0", nil})
		f.needJulia2("Future")

		var dirs, versions [2]string
		var runs errgroup.Group
		for i, name := range []string{"Down", "Down.jl"} {
			runs.Go(func() (err error) {
				dirs[i], versions[i], err = Fetch(f.Context(), Request{Julia: f.julia, CacheDir: f.cache}, name)
				return err
			})
		}
		f.must(runs.Wait())
		f.expect("versions", fmt.Sprint(versions), "[1.10.0 1.10.0]")
		f.expect("the other run's folder", dirs[1], dirs[0])
		f.expect("the folder's name", filepath.Base(dirs[0]), "Down")
		source := filepath.Join(dirs[0], "src", "Down.jl")
		content, err := os.ReadFile(source)
		f.must(err)
		f.expect("source", string(content), module("Down", `const V = "1.10.0"`))
		info, err := os.Stat(source)
		f.must(err)
		f.expect("writable", fmt.Sprint(info.Mode()&0o200 != 0), "true")
		f.expect("copies left unbuilt in the depot", f.installed("Down"), "0")

		if !f.julia.AtLeast(1, 7) {
			_, _, err = Fetch(f.Context(), f.request(""), "Future")
			f.expectIncompatible(err, "No release of Future supports Julia "+f.julia.Version.String())
			return
		}
		const name = `No"$(exit(0))`
		_, _, err = Fetch(f.Context(), f.request(""), name)
		if err == nil || !strings.Contains(err.Error(), "no registry has") || !strings.Contains(err.Error(), "as in ./"+name) {
			f.Errorf("an unknown name: %v", err)
		}
	})
}
