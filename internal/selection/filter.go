package selection

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/proc"
	"github.com/jlci/jlci/internal/suite"
)

//go:embed filter.jl
var filterScript []byte

const usage = "a filter is true or false of name, tags, filename and package_name, as in `:fast in tags`"

// filter is a Julia that evaluates an expression. It stays for the run, since some test sets get their names only then.
// filter.jl describes what the two say to each other.
type filter struct {
	expression string
	// lock keeps requests apart.
	lock     sync.Mutex
	requests *os.File
	answers  *bufio.Reader
	// failure ended Julia, so it is the answer to every later request.
	failure error
	// wait returns once Julia has ended, with what went wrong. stop ends it first.
	wait func() error
	stop context.CancelFunc
}

// startFilter starts Julia in the current directory. The caller closes the filter.
func startFilter(ctx context.Context, julia *install.Julia, expression string) (*filter, error) {
	f := &filter{expression: expression}
	if err := f.start(ctx, julia); err != nil {
		return nil, f.errorf("could not be evaluated: %w", err)
	}
	go f.send([]byte(expression))
	// A launcher may print first.
	for line, err := "", error(nil); err == nil && line != "jlci-filter\n"; {
		line, err = f.answers.ReadString('\n')
	}
	if _, err := f.receive(nil); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *filter) start(ctx context.Context, julia *install.Julia) error {
	dir, err := os.MkdirTemp("", "jlci-filter-")
	if err != nil {
		return err
	}
	script := filepath.Join(dir, "filter.jl")
	input, requests, err := os.Pipe()
	if err := cmp.Or(err, os.WriteFile(script, filterScript, 0o600)); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	answers, output := io.Pipe()
	var stderr bytes.Buffer
	// Interpreting the script takes a fraction of the time that compiling it would.
	cmd := julia.Command("--compile=min", "-O0", "--color=no", script)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, &stderr
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		err := proc.Run(ctx, cmd)
		if err != nil {
			err = fmt.Errorf("%w%s", err, strings.TrimRight("\n"+stderr.String(), "\n"))
		}
		_ = errors.Join(output.Close(), input.Close(), requests.Close(), os.RemoveAll(dir))
		ended <- err
	}()
	f.requests, f.answers, f.wait = requests, bufio.NewReader(answers), sync.OnceValue(func() error { return <-ended })
	f.stop = func() {
		cancel()
		answers.Close()
	}
	return nil
}

func (f *filter) close() {
	if f != nil {
		f.stop()
		_ = f.wait()
	}
}

func (f *filter) errorf(format string, args ...any) error {
	return fmt.Errorf("the filter `%s` %w", f.expression, fmt.Errorf(format, args...))
}

// send ignores errors: a Julia that cannot be written to has ended, which receive finds out.
func (f *filter) send(field []byte) {
	_, _ = f.requests.Write(appendFields(nil, string(field)))
}

func appendFields(to []byte, fields ...string) []byte {
	for _, field := range fields {
		to = fmt.Appendf(to, "%d\n%s", len(field), field)
	}
	return to
}

// receive reads the answer about tests.
func (f *filter) receive(tests []*suite.Job) (string, error) {
	line, readErr := f.answers.ReadString('\n')
	verdicts, reason, failed := strings.Cut(line, "!")
	if readErr == nil && !failed {
		return line, nil
	}
	rest, _ := io.ReadAll(f.answers)
	switch err := f.wait(); {
	case failed && len(verdicts) < len(tests):
		test, what := tests[len(verdicts)], "item"
		if test.Script != nil {
			what = "test set"
		}
		return "", f.errorf("%s%s\n  for the %s %q; %s", reason, rest, what, test.Name, usage)
	case failed:
		return "", f.errorf("%s%s\n  %s", reason, rest, usage)
	case err != nil:
		return "", f.errorf("could not be evaluated: %w", err)
	}
	return "", f.errorf("ended Julia before every item was judged")
}

// keep gives the tests for which the expression is true.
func (f *filter) keep(tests []*suite.Job) ([]*suite.Job, error) {
	var request []byte
	for _, test := range tests {
		request = appendFields(appendFields(request, test.Name, test.File, test.Package.Name, strconv.Itoa(len(test.Tags))), test.Tags...)
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	var verdicts string
	if f.failure == nil {
		f.send(request)
		verdicts, f.failure = f.receive(tests)
	}
	if f.failure != nil {
		return nil, f.failure
	}
	var kept []*suite.Job
	for i, test := range tests {
		if verdicts[i] == '1' {
			kept = append(kept, test)
		}
	}
	return kept, nil
}

// forSets asks about the test sets of a script, which have its tags and its package.
func (f *filter) forSets(script *suite.Job) func(name, file string) (bool, error) {
	return func(name, file string) (bool, error) {
		set := *script
		set.Name, set.File = name, cmp.Or(file, script.File)
		kept, err := f.keep([]*suite.Job{&set})
		return len(kept) > 0, err
	}
}
