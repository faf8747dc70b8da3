//go:build unix

package trace

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

var reader = Reader{PackageDir: "/home/me/my pkg/", WorkerDir: "/cache/worker", BaseDir: "/julia/base", HomeDir: "/home/me"}

func TestSplit(t *testing.T) {
	want := []Frame{{"error(s)", "/julia/base/error.jl", 33}, {"f(x)", "/home/me/my pkg/src/P.jl", 3}, {TopLevel, "/home/me/my pkg/test/a.jl", 7}}
	for name, trace := range map[string]string{
		"one line a frame": " [1] error(s) at ./error.jl:33\n [2] f(x) at /home/me/my pkg/src/P.jl:3 [inlined] (repeats 2 times)\n" +
			" [3] top-level scope at /home/me/my pkg/test/a.jl:7\n [4] eval at ./boot.jl:319\n [5] evaluate at /cache/worker/src/evaluate.jl:9",
		"two lines a frame, in colour": "  [1] \x1b[1merror\x1b[22m(s)\n    @ Base ./error.jl:33\n  [2] f(x)\n    @ Main.var\"##1\" ~/my pkg/src/P.jl:3\n" +
			"--- the above 2 lines are repeated 3 more times ---\n  [9] macro expansion\n    @ /julia/stdlib/Test/src/Test.jl:5 [inlined]\n" +
			" [10] top-level scope\n    @ ~/my pkg/test/a.jl:7\n [11] serve()\n    @ JLCIWorker /cache/worker/src/JLCIWorker.jl:1",
		"with a box around a cycle": "   [1] error(s)\n     @ Base ./error.jl:33\n ┌ [2] f(x)\n │   @ P ~/my pkg/src/P.jl:3\n ╰──── repeated 9 times\n" +
			"  [11] top-level scope\n     @ ~/my pkg/test/a.jl:7",
	} {
		text, frames := reader.Split("boom\n[1] is prose\nStacktrace:\n" + trace + "\n\ncaused by: bang\n")
		if diff := cmp.Diff(want, frames); diff != "" || text != "boom\n[1] is prose\n\ncaused by: bang" {
			t.Errorf("%s: %q\n%s", name, text, diff)
		}
	}
}
