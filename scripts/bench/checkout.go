//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/result"
)

const testScript = "test/runtests.jl"

// checkout is a copy of a package, since Pkg.test writes a manifest and tests may write anything.
type checkout struct {
	name, dir string
	// hasScript is false if runtests.jl only calls a runner of items.
	hasItems, hasScript bool
	// changes counts the edits and the added tests, so that each is new.
	changes int
}

func copyFolder(source, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// os.CopyFS refuses symbolic links.
	if output, err := exec.Command("cp", "-R", source+"/.", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (b *bench) copyCheckout(source string, env []string) (*checkout, error) {
	parent, err := os.MkdirTemp(b.dir, "copy")
	if err != nil {
		return nil, err
	}
	var project struct{ Name string }
	if _, err := toml.DecodeFile(filepath.Join(source, "Project.toml"), &project); err != nil {
		return nil, err
	}
	c := &checkout{name: project.Name, dir: filepath.Join(parent, filepath.Base(source))}
	if err := copyFolder(source, c.dir); err != nil {
		return nil, err
	}
	listed, err := b.recordRun(c.dir, env, "--dry-run", noCache)
	if err != nil {
		return nil, err
	}
	for _, job := range listed.results.Items {
		if job.Kind == result.TestItem && job.Name != filepath.Base(testScript) {
			c.hasItems = true
		} else {
			c.hasScript = true
		}
	}
	return c, nil
}

func (c *checkout) rewrite(name string, change func(text string) (string, error)) error {
	old, err := os.ReadFile(filepath.Join(c.dir, name))
	if err != nil {
		return err
	}
	text, err := change(string(old))
	if err != nil {
		return err
	}
	return writeFiles(c.dir, map[string]string{name: text})
}

// newTest has a closure of its own, so that there is something new to compile.
func (c *checkout) newTest() string {
	c.changes++
	return fmt.Sprintf("@test sum(x -> x + %d, [1, 2, 3]) == %d", c.changes, 6+3*c.changes)
}

func (c *checkout) addTest() error {
	test := c.newTest()
	if c.hasItems {
		return writeFiles(c.dir, map[string]string{fmt.Sprintf("test/added%d_tests.jl", c.changes): itemSource(c.changes, test)})
	}
	return c.rewrite(testScript, func(text string) (string, error) {
		return fmt.Sprintf("%s\nimport Test\nTest.@testset \"added %d\" begin\n    Test.%s\nend\n", text, c.changes, test), nil
	})
}

// editFunction changes what a function at the end of the package's module returns. The first call defines it.
func (c *checkout) editFunction() error {
	const definition = "\nedited_by_bench() = "
	c.changes++
	file := "src/" + c.name + ".jl"
	return c.rewrite(file, func(text string) (string, error) {
		end := strings.LastIndex(text, "\nend")
		if end < 0 {
			return "", fmt.Errorf("no line of %s ends its module", file)
		}
		before, _, _ := strings.Cut(text[:end], definition)
		return fmt.Sprint(before, definition, c.changes, text[end:]), nil
	})
}

// warmJLCI has jlci prepare the environment and precompile the dependencies, without running the suite.
func (b *bench) warmJLCI(c *checkout, env []string, flags ...string) error {
	files := map[string]string{}
	if c.hasScript {
		files = c.scriptThatOnlyLoads()
	}
	if c.hasItems {
		files["test/warm_up_tests.jl"] = "@testitem \"bench warm-up\" begin\n    @test true\nend\n"
	}
	flags = append([]string{noCache, `--name=^(runtests\.jl|bench warm-up)$`}, flags...)
	return b.runWithFiles(b.jlciRun("jlci's warm-up", c.dir, env, flags...), files)
}

// warmPkgTest does the same for Pkg.test.
func (b *bench) warmPkgTest(c *checkout, env []string, coverage bool) error {
	return b.runWithFiles(b.pkgTest(c.dir, env, coverage), c.scriptThatOnlyLoads())
}

func (c *checkout) scriptThatOnlyLoads() map[string]string {
	return map[string]string{testScript: "import " + c.name + "\n"}
}

// runWithFiles runs a command while these files stand in its folder, and then puts back what was there.
func (b *bench) runWithFiles(command timedCommand, files map[string]string) (err error) {
	for name := range files {
		path := filepath.Join(command.dir, name)
		switch moveErr := os.Rename(path, path+".kept"); {
		case moveErr == nil:
			defer func() { err = errors.Join(err, os.Rename(path+".kept", path)) }()
		case errors.Is(moveErr, os.ErrNotExist):
			defer func() { err = errors.Join(err, os.Remove(path)) }()
		default:
			return moveErr
		}
	}
	if err := writeFiles(command.dir, files); err != nil {
		return err
	}
	_, err = b.measure(command)
	return err
}
