package pool

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/sandbox"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/testjulia"
)

func TestTheStampOfFiles(t *testing.T) {
	dir, loaded := t.TempDir(), filepath.Join(t.TempDir(), "loaded.jl")
	e := &juliaEnvironment{Settings: &Settings{Options: Options{LogDir: filepath.Join(dir, "logs"), LaunchOptions: LaunchOptions{JuliaArg: []string{"-L" + loaded}}}}, julia: &install.Julia{}, pkg: &suite.Package{Dir: dir}, sandbox: &sandbox.Sandbox{}}
	testjulia.WriteFiles(t, dir, map[string]string{"src/P.jl": "f() = 1", "logs/1.log": ""})
	// Where links can be made, a loop must not keep it going.
	_ = os.Symlink(dir, filepath.Join(dir, "src", "loop"))
	source := filepath.Join(dir, "src", "P.jl")
	info, err := os.Stat(source)
	if err != nil {
		t.Fatal(err)
	}
	before := fmt.Sprint(e.readFiles())
	if testjulia.WriteFiles(t, dir, map[string]string{".git/index": "other", "logs/2.log": ""}); fmt.Sprint(e.readFiles()) != before {
		t.Error("git's files or the logs changed it")
	}
	if err := os.WriteFile(loaded, nil, 0o666); err != nil || fmt.Sprint(e.readFiles()) == before {
		t.Errorf("the file of a --julia-arg did not change it; %v", err)
	}
	before = fmt.Sprint(e.readFiles())
	testjulia.WriteFiles(t, dir, map[string]string{"src/P.jl": "f() = 2"})
	if err := os.Chtimes(source, info.ModTime(), info.ModTime()); err != nil || fmt.Sprint(e.readFiles()) == before {
		t.Errorf("an edit that keeps the size and the time did not change it; %v", err)
	}
}

func TestWhatTheKeyTellsApart(t *testing.T) {
	type parts struct {
		Settings
		julia install.Julia
		pkg   suite.Package
	}
	key := func(change func(*parts)) string {
		p := parts{Settings: Settings{KeepWorkers: true}, julia: install.Julia{Version: semver.MustParse("1.10.0")}}
		change(&p)
		return NewEnvironment(&p.Settings, p.julia, &p.pkg).Key()
	}
	usual := key(func(*parts) {})
	if usual == "" || key(func(*parts) {}) != usual {
		t.Fatalf("the key is %q, or differs each time", usual)
	}
	for name, change := range map[string]func(*parts){
		"build":     func(p *parts) { p.julia.Build = "other" },
		"path":      func(p *parts) { p.julia.Path = "other" },
		"variables": func(p *parts) { p.julia.Env = []string{"A=1"} },
		"load path": func(p *parts) { p.julia.LoadPath = []string{"other"} },
		"package":   func(p *parts) { p.pkg.Dir = "other" },
		"setups":    func(p *parts) { p.pkg.Setups = map[string]*suite.Setup{"S": {}} },
		"options":   func(p *parts) { p.Threads = "2" },
		"cache":     func(p *parts) { p.CacheDir = "other" },
	} {
		if got := key(change); got == usual || got == "" {
			t.Errorf("with another %s the key is %q", name, got)
		}
	}
	if key(func(p *parts) { p.Coverage = true }) != "" || key(func(p *parts) { p.KeepWorkers = false }) != "" {
		t.Error("workers would be kept with coverage, or for a single run")
	}
}
