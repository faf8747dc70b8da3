//go:build unix

package main

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/jlci/jlci/internal/plaintext"
)

const ctrlC, ctrlD, ctrlZ = "\x03", "\x04", "\x1a"

// userShell runs jlci as a job, and resumes it if it is suspended. It outlives jlci, since the terminal would otherwise
// hang up and end whatever jlci had left running.
const userShell = `set -m; "$@"; code=$?
while [ $code -gt 128 ] && [ "$(kill -l $code)" = TSTP ]; do echo "The shell is back."; fg >/dev/null; code=$?; done
echo "jlci ended with $code."; read -r _; exit $code`

// pseudoTerminal is a run that a test can type at.
type pseudoTerminal struct {
	*run
	keyboard, device *os.File
	modeAtStart      *term.State

	lock sync.Mutex
	// shown is all that was printed, of which the first seen bytes have been expected.
	shown []byte
	seen  int
}

// onTerminal starts the run.
func (r *run) onTerminal() *pseudoTerminal {
	r.Helper()
	keyboard, device, err := pty.Open()
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { keyboard.Close(); device.Close() })
	t := &pseudoTerminal{run: r, keyboard: keyboard, device: device}
	if err := pty.Setsize(device, &pty.Winsize{Rows: 50, Cols: 300}); err != nil {
		r.Fatal(err)
	}
	t.modeAtStart = t.mode()
	r.cmd.Path, r.cmd.Args = "/bin/sh", append([]string{"sh", "-c", userShell, "sh"}, r.cmd.Args...)
	r.cmd.Env = append(r.cmd.Env, "TERM=xterm", "JULIA_HISTORY="+r.file("history.jl"))
	r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr = device, device, device
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	r.start()
	go func() {
		buffer := make([]byte, 4096)
		for count, err := 0, error(nil); err == nil; {
			count, err = keyboard.Read(buffer)
			t.lock.Lock()
			t.shown = append(t.shown, buffer[:count]...)
			t.lock.Unlock()
		}
	}()
	return t
}

func (t *pseudoTerminal) mode() *term.State {
	t.Helper()
	mode, err := term.GetState(int(t.device.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	return mode
}

func (t *pseudoTerminal) screen() string {
	t.lock.Lock()
	defer t.lock.Unlock()
	return plaintext.Of(string(t.shown))
}

// shows waits for each text in turn, after those that it has waited for before.
func (t *pseudoTerminal) shows(texts ...string) *pseudoTerminal {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for _, text := range texts {
		for {
			screen := t.screen()
			unseen := screen[min(t.seen, len(screen)):]
			if at := strings.Index(unseen, text); at >= 0 {
				t.seen += at + len(text)
				break
			}
			if time.Now().After(deadline) || strings.Contains(unseen, "jlci ended with") && strings.HasSuffix(unseen, "\n") {
				t.Fatalf("%q does not come next in:\n%s", text, screen)
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
	return t
}

func (t *pseudoTerminal) types(keys string) *pseudoTerminal {
	t.Helper()
	if _, err := t.keyboard.WriteString(keys); err != nil {
		t.Fatal(err)
	}
	return t
}

// ends waits for jlci's exit code, and for the terminal to be as it was.
func (t *pseudoTerminal) ends(code int) {
	t.Helper()
	t.shows(fmt.Sprintf("jlci ended with %d.", code))
	t.eventually("the terminal has its mode back", 10*time.Second, func() bool { return reflect.DeepEqual(t.mode(), t.modeAtStart) })
}

// closes ends the shell.
func (t *pseudoTerminal) closes() {
	t.types("\n")
	_ = t.cmd.Wait()
	t.output.WriteString(t.screen())
}

// signals sends a signal to the jlci whose Julia has noted it.
func (t *pseudoTerminal) signals(signal syscall.Signal) {
	t.Helper()
	pid, err := strconv.Atoi(t.read("jlci.pid"))
	if err == nil {
		err = syscall.Kill(pid, signal)
	}
	if err != nil {
		t.Fatal(err)
	}
}
