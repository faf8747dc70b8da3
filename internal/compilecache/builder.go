package compilecache

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/proc"
)

//go:embed build.jl
var buildScript string

const imageSource = "module %s\nimport JLCIWorker\nJLCIWorker.ImageBuilder.build(@__DIR__)\nend\n"

const maxOutputBytes = 4000

var (
	errFull  = errors.New("it has reached its size limit")
	errStuck = errors.New("a package leaves a task or a timer running as it loads, which keeps Julia from precompiling")
)

// builderOutput keeps the start of what Julia prints, and stops a Julia which says that it will wait for ever.
type builderOutput struct {
	text []byte
	stop context.CancelCauseFunc
}

func (o *builderOutput) Write(text []byte) (int, error) {
	o.text = append(o.text, text[:min(len(text), maxOutputBytes-len(o.text))]...)
	if bytes.Contains(text, []byte("waiting for IO to finish")) {
		o.stop(errStuck)
	}
	return len(text), nil
}

// builder makes one image. It has its own copy of all that it needs, and so runs without the set's lock.
type builder struct {
	cache      *Cache
	batch      *group
	sandboxDir string
	// inputs are the files that worker/julia/builder/ImageBuilder.jl reads.
	inputs map[string][]string
	image  *image
	// foreign are the needs that turned out not to be in the environment.
	foreign []string
}

func (c *Cache) newBuilder(batch *group) *builder {
	b := &builder{cache: c, batch: batch, sandboxDir: c.sandboxDir, image: &image{Name: imagePrefix + rand.Text()[:12], Own: batch.Own, Requires: names{}}}
	b.inputs = map[string][]string{"packages": nil, "needs": batch.Needs.sorted(), "images": nil, "signatures": nil, "developed": nil}
	add := func(input string, values ...string) { b.inputs[input] = append(b.inputs[input], values...) }
	for _, name := range slices.Sorted(maps.Keys(c.index.Packages)) {
		add("packages", name, c.index.Packages[name].UUID, c.index.Packages[name].ID)
	}
	// With the earlier images loaded, the code that they have is not compiled again.
	for _, i := range c.usableImages() {
		add("images", c.imageFile(i))
	}
	for _, s := range batch.Signatures {
		add("signatures", s.Text)
		b.image.Signatures, b.image.Seconds = append(b.image.Signatures, hashOf(s.Text)), b.image.Seconds+s.Seconds
	}
	for _, dir := range c.developedDirs {
		add("developed", dir+string(os.PathSeparator))
	}
	return b
}

// run builds the image, and moves it into the cache's folder. The tests' processor time comes first unless isUrgent.
func (b *builder) run(ctx context.Context, isUrgent bool) error {
	c := b.cache
	dir, err := os.MkdirTemp(c.dir, "build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := b.writeInputs(dir); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	output := builderOutput{stop: cancel}
	cmd, run := b.command(dir), proc.RunWhenIdle
	cmd.Stdout, cmd.Stderr = &output, &output
	if isUrgent {
		run = proc.Run
	}
	if err := run(ctx, cmd); err != nil {
		return fmt.Errorf("%w\n%s", err, bytes.TrimSpace(output.text))
	}
	if err := b.readReport(dir); err != nil {
		return err
	}
	built := filepath.Join(dir, "depot", "compiled", c.Julia.MinorName())
	if b.image.Bytes, b.image.Checksum, err = measureFiles(built); err != nil {
		return err
	}
	if !makeRoom(c.set.root, b.image.Bytes, maxBytes) {
		return errFull
	}
	b.image.LastUsed = time.Now()
	return robustio.Rename(built, c.imageDir(b.image))
}

func (b *builder) writeInputs(dir string) (err error) {
	files := map[string]string{"build.jl": buildScript, b.image.Name + ".jl": fmt.Sprintf(imageSource, b.image.Name)}
	for name, fields := range b.inputs {
		files[name] = strings.Join(append(fields, ""), "\x00")
	}
	for name, content := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666))
	}
	return err
}

func (b *builder) command(dir string) *exec.Cmd {
	c := b.cache
	// Julia would refuse to precompile under another value.
	flags := slices.Concat(compilerFlags(c.Flags), []string{"--compiled-modules=yes", "--color=no"})
	cmd := c.Julia.Command(append(flags, "--", filepath.Join(dir, "build.jl"), b.image.Name)...)
	loadPath := slices.Concat([]string{b.sandboxDir, c.WorkerDir}, c.ExtraLoadPath, []string{"@stdlib"})
	// Without JULIA_CPU_TARGET the code is for this processor, as it would be if the tests compiled it.
	cmd.Env = append(install.Unsetenv(cmd.Env, "JULIA_PROJECT", "JULIA_CPU_TARGET"), "JULIA_LOAD_PATH="+strings.Join(loadPath, string(os.PathListSeparator)))
	// What a package's __init__ writes must not land among the files of tests that are running.
	cmd.Dir = dir
	return cmd
}

func (b *builder) readReport(dir string) error {
	report, err := os.ReadFile(filepath.Join(dir, "report"))
	for fields := strings.Split(string(report), "\x00"); len(fields) > 2; fields = fields[2:] {
		switch kind, name := fields[0], fields[1]; kind {
		case "requires":
			b.image.Requires[name] = true
		case "foreign":
			b.foreign = append(b.foreign, name)
		}
	}
	delete(b.image.Requires, b.image.Name)
	return err
}

// finish takes in the outcome of run, under the set's lock.
func (b *builder) finish(err error) {
	c := b.cache
	if c.isDiscarded {
		return
	}
	defer c.save()
	if errors.Is(err, context.DeadlineExceeded) {
		// Later runs would otherwise wait as long for the same batch, and lose it as well.
		for _, s := range b.batch.Signatures {
			s.Seconds *= 2
		}
		c.index.countFailure(b.batch.Own)
		return
	}
	c.removePending(b.batch.Signatures)
	if err != nil {
		c.forgetRecording()
		c.index.countFailure(b.batch.Own)
		return
	}
	c.index.Foreign = c.index.Foreign.union(namesOf(b.foreign))
	for name := range b.image.Requires {
		b.image.Own = b.image.Own || c.isOwn(name)
		// A worker may have found an earlier image to be stale in the meantime.
		if imageName.MatchString(name) && c.index.imageNamed(name) == nil {
			c.forgetRecording()
			return
		}
	}
	c.index.Images, c.hasBuilt = append(c.index.Images, b.image), true
}
