package action

import (
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command/commandtest"
)

func TestUnquotedChannelHint(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	site.write("test/Project.toml", "")
	items := site.write("test/items.jl", "")
	if hint := unquotedChannelHint("1.1", items); !strings.Contains(hint, `julia = "1.6"`) || !strings.Contains(hint, `quotes: "1.10"`) {
		t.Errorf("got %q", hint)
	}
	if hint := unquotedChannelHint("1.10", site.Dir); hint != "" {
		t.Errorf("1.10: got %q", hint)
	}
	site.write("Project.toml", commandtest.ProjectWithBound("1"))
	if hint := unquotedChannelHint("1.1", site.Dir); hint != "" {
		t.Errorf("1.1 within the bound: got %q", hint)
	}
}
