package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

func TestACheckoutOfALoadedStandardLibraryIsRefusedBeforeJuliaStarts(t *testing.T) {
	onJulias(t, testjulia.Versions, func(w *world) {
		expectRefusal := func(dir, name string) {
			w.Helper()
			err := w.withoutJulia(w.request(dir))
			if refusal := new(UnresolvedError); !errors.As(err, &refusal) || !strings.HasPrefix(refusal.Reason, name+" is a standard library of Julia") {
				w.Errorf("%s in %s: got %v", name, dir, err)
			}
		}
		for _, name := range []string{"SHA", "Test", "Markdown"} {
			expectRefusal(w.writePackage(name, "", ""), name)
			dir := w.writePackage("P", section("deps", name), "")
			w.write(files{"P/Manifest.toml": developedEntry(name, "../"+name)})
			expectRefusal(dir, name)
			if w.julia.AtLeast(1, 11) {
				expectRefusal(w.writePackage("Q", testTarget(name)+fmt.Sprintf("[sources]\n%s = {path = \"../%[1]s\"}\n", name), ""), name)
			}
		}
	})
}

// Pkg itself needs Dates.
func TestACheckoutOfAnyOtherStandardLibraryIsTested(t *testing.T) {
	onJulias(t, []string{"1.12"}, func(w *world) {
		dir := w.writePackage("Dates", "", "")
		w.expect("loaded from", w.eval(w.prepare(w.request(dir)), "import Dates; print(pathof(Dates))"), filepath.Join(dir, "src", "Dates.jl"))
	})
}
