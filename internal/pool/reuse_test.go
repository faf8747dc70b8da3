package pool

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jlci/jlci/internal/sandbox"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestTheStampOfFiles(t *testing.T) {
	dir := t.TempDir()
	e := &juliaEnvironment{Settings: &Settings{}, pkg: &suite.Package{Dir: dir}, sandbox: &sandbox.Sandbox{}}
	testjulia.WriteFiles(t, dir, map[string]string{"src/P.jl": "f() = 1"})
	// Where links can be made, a loop must not keep it going.
	_ = os.Symlink(dir, filepath.Join(dir, "src", "loop"))
	source := filepath.Join(dir, "src", "P.jl")
	info, err := os.Stat(source)
	if err != nil {
		t.Fatal(err)
	}
	before := e.stampFiles()
	if testjulia.WriteFiles(t, dir, map[string]string{".git/index": "other"}); e.stampFiles() != before {
		t.Error("a hidden folder changed it")
	}
	testjulia.WriteFiles(t, dir, map[string]string{"src/P.jl": "f() = 2"})
	if err := os.Chtimes(source, info.ModTime(), info.ModTime()); err != nil || e.stampFiles() == before {
		t.Errorf("an edit that keeps the size and the time did not change it; %v", err)
	}
}
