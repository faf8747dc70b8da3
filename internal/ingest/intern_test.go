package ingest

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/jlci/jlci/internal/result"
)

func TestLegsShareTheNamesOfTheirItemsInAnyOrder(t *testing.T) {
	var names interner
	interned := func(items ...string) []result.Item {
		r := &result.Result{}
		for _, name := range items {
			r.Items = append(r.Items, result.Item{Name: strings.Clone(name)})
		}
		names.intern(r)
		runtime.GC()
		return r.Items
	}
	first, second := interned("one", "two", "three"), interned("one", "three", "four", "five")
	equal(t, "names", []result.Item{{Name: "one"}, {Name: "three"}, {Name: "four"}, {Name: "five"}}, second)
	for i, k := range []int{0, 2} {
		if unsafe.StringData(second[i].Name) != unsafe.StringData(first[k].Name) {
			t.Errorf("%q is stored twice", first[k].Name)
		}
	}
}
