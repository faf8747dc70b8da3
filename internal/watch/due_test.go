package watch

import (
	"testing"

	"github.com/jlci/jlci/internal/suite"
)

func TestAPassWithoutAnEditIsInDoubtIfAnyVariantRanInPart(t *testing.T) {
	pkg := &suite.Package{}
	a, b := &suite.Job{ID: "a", Package: pkg}, &suite.Job{ID: "b", Package: pkg}
	d := newDue()
	run := func(failed map[string]bool) bool {
		choose := d.beginFresh()
		choose([]*suite.Job{a, b})
		choose([]*suite.Job{b})
		return d.noteFreshRun(failed)
	}
	if run(map[string]bool{"a": false, "b": true}) {
		t.Error("the first run is in doubt")
	}
	if !run(map[string]bool{"b": false}) {
		t.Error("b passed without a, and is believed")
	}
	if d.wantAll(); run(map[string]bool{"a": false, "b": true}) {
		t.Error("a run of all is in doubt")
	}
}
