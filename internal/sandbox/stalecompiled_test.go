package sandbox

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// editUnseen replaces text with as many other bytes, and keeps the file's time.
func (f *fixture) editUnseen(name, old, replacement string) {
	path := filepath.Join(f.root, name)
	info, err := os.Stat(path)
	f.must(err)
	content, err := os.ReadFile(path)
	f.must(err)
	f.must(os.WriteFile(path, bytes.Replace(content, []byte(old), []byte(replacement), 1), 0o666))
	f.must(os.Chtimes(path, time.Time{}, info.ModTime()))
}

func TestAnEditThatKeepsTheTimeAndSizeIsRun(t *testing.T) {
	onJulias(t, []string{"1.10"}, func(f *fixture) {
		f.writePackage("Near", "", `include("value.jl")`)
		dir := f.writePackage("P", section("deps", "Near")+section("weakdeps", "Dates")+"[extensions]\nDatesExt = 'Dates'\n"+testTarget("Dates"),
			"import Near; const NEAR = Near.V; function f end")
		f.write(files{
			"Near/src/value.jl":          "const V = 1",
			"P/ext/DatesExt/DatesExt.jl": module("DatesExt", "import P; P.f() = 1"),
			"P/Manifest.toml":            developedEntry("Near", "../Near"),
		})
		values := func() string {
			sandbox := f.prepare(f.request(dir))
			defer sandbox.Close()
			// Without the fixture's flags, this Julia precompiles what it loads.
			return f.run(f.julia.Command("--project="+sandbox.Dir, "-e", `import P, Dates; print(P.NEAR, " ", P.f())`))
		}
		f.expect("at first", values(), "1 1")
		f.editUnseen("P/ext/DatesExt/DatesExt.jl", "= 1", "= 2")
		f.expect("after an edit of the extension", values(), "1 2")
		f.editUnseen("Near/src/value.jl", "= 1", "= 3")
		check := f.expectUntouched()
		f.expect("after an edit of the dependency", values(), "3 2")
		check()
	})
}

// The header of a .ji has one layout before Julia 1.9, and another from then on.
func TestWhichPrecompiledFilesAreRemoved(t *testing.T) {
	onJulias(t, []string{"1.6", "1.10"}, func(f *fixture) {
		body := "module Inner; include(\"inner.jl\"); end; import Dates; include_dependency(\"data\")"
		dir, other := f.writePackage("P", section("deps", "Dates"), body), f.writePackage("other/P", "", body)
		f.write(files{"P/src/inner.jl": "f() = 1", "P/src/data": ""})
		f.run(f.julia.Command("--project="+dir, "-e", `Base.compilecache(Base.identify_package("P"))`))
		folder := filepath.Join(f.depot, "compiled", f.julia.MinorName(), "P")
		made := fileStamps(folder)
		expectKept := func(when, dir string) {
			f.Helper()
			removeStaleCompiled(f.julia, []string{dir})
			f.expect(when, cmp.Diff(made, fileStamps(folder)), "")
		}
		expectKept("without an edit", dir)
		f.editUnseen("P/src/inner.jl", "1", "2")
		expectKept("for another checkout", other)

		path := entriesOf([]string{folder})[0]
		content, err := os.ReadFile(path)
		f.must(err)
		read := func(content []byte) int {
			if file := readCompiledFile(f.julia, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))); file != nil {
				return len(file.sources())
			}
			return 0
		}
		if got := read(content); got != 2 {
			f.Errorf("%s has %d sources, want 2", path, got)
		}
		for i := range min(1000, len(content)/2) {
			if read(content[:i]) != 0 {
				f.Errorf("its first %d bytes have sources", i)
			}
			content[i] ^= 0xff
			read(content)
			content[i] ^= 0xff
		}

		inner := filepath.Join(dir, "src", "inner.jl")
		f.must(os.Chtimes(inner, time.Time{}, time.Now().Add(time.Hour)))
		expectKept("after an edit that Julia sees", dir)
		f.must(os.Chtimes(inner, time.Time{}, time.Unix(1, 0)))
		removeStaleCompiled(f.julia, []string{dir})
		f.expect("after an edit that it does not", cmp.Diff(files{}, fileStamps(folder)), "")
	})
}
