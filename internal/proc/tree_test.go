package proc_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/proc"
)

// patience is spent only by a test that fails.
const patience = time.Minute

// On macOS nothing finds a process that has left its group.
const reachesDetached = runtime.GOOS == "linux" || runtime.GOOS == "windows"

// member is a helper process. Its connection closes when it dies, which a process id would not show of a zombie.
type member struct {
	pid  int
	conn net.Conn
}

// alive reports whether the process echoes a byte.
func (m member) alive() bool {
	_, _ = m.conn.Write([]byte{1})
	_ = m.conn.SetReadDeadline(time.Now().Add(patience))
	_, err := m.conn.Read(make([]byte, 1))
	return err == nil
}

// family is the processes that have called one address, by role.
type family struct {
	t        *testing.T
	listener *net.TCPListener
	members  map[string]member
}

func newFamily(t *testing.T) *family {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return &family{t: t, listener: listener, members: map[string]member{}}
}

func (f *family) command(role string) *exec.Cmd {
	return helper(role, f.listener.Addr().String())
}

// await waits until the root, all its descendants and the other roles are running.
func (f *family) await(others ...string) {
	f.t.Helper()
	roles := append([]string{"root", "child", "child without variables", "grandchild", "orphan"}, others...)
	if reachesDetached {
		roles = append(roles, "detached")
	}
	_ = f.listener.SetDeadline(time.Now().Add(patience))
	for range roles {
		conn, err := f.listener.Accept()
		if err != nil {
			f.t.Fatalf("of %q, only %v started: %v", roles, f.members, err)
		}
		f.t.Cleanup(func() { conn.Close() })
		line, _ := bufio.NewReader(conn).ReadString('\n')
		number, role, _ := strings.Cut(strings.TrimSpace(line), " ")
		pid, _ := strconv.Atoi(number)
		f.members[role] = member{pid, conn}
	}
	f.wantAlive()
}

func (f *family) wantAlive() {
	f.t.Helper()
	for role, m := range f.members {
		if !m.alive() {
			f.t.Fatalf("%q has died", role)
		}
	}
}

func (f *family) wantDead() {
	f.t.Helper()
	for role, m := range f.members {
		_ = m.conn.SetReadDeadline(time.Now().Add(patience))
		if _, err := m.conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
			f.t.Fatalf("%q is still running", role)
		}
	}
}

// startTree gives a running tree, with the command of its root.
func startTree(t *testing.T) (*family, *proc.Tree, *exec.Cmd) {
	t.Helper()
	f := newFamily(t)
	root := f.command("root")
	tree, err := proc.Start(root)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		tree.Kill()
		_ = root.Wait()
	})
	f.await()
	return f, tree, root
}

func TestKillEndsTheWholeTreeAndNoOther(t *testing.T) {
	t.Parallel()
	f, tree, _ := startTree(t)
	other, _, _ := startTree(t)
	tree.Kill()
	f.wantDead()
	tree.Kill()
	other.wantAlive()
}

func TestKillEndsWhatADeadRootLeft(t *testing.T) {
	t.Parallel()
	f, tree, root := startTree(t)
	if err := root.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = root.Wait()
	delete(f.members, "root")
	f.wantAlive()
	tree.Kill()
	f.wantDead()
}

func TestTreeEndsWhenItsOwnerIsKilled(t *testing.T) {
	t.Parallel()
	other, _, _ := startTree(t)
	f := newFamily(t)
	owner := f.command("owner")
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	f.await("owner")
	if err := owner.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = owner.Wait()
	f.wantDead()
	other.wantAlive()
}

// runTree starts proc.Run on a root whose child shares its output pipe.
func runTree(ctx context.Context, t *testing.T) (*family, <-chan error) {
	t.Helper()
	f, done := newFamily(t), make(chan error, 1)
	root := f.command("root")
	root.Stdout = new(bytes.Buffer)
	go func() { done <- proc.Run(ctx, root) }()
	f.await()
	return f, done
}

func TestRunEndsWhatItsCommandLeaves(t *testing.T) {
	t.Parallel()
	f, done := runTree(t.Context(), t)
	f.members["root"].conn.Close()
	delete(f.members, "root")
	f.wantDead()
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func TestRunEndsTheTreeWhenCancelled(t *testing.T) {
	t.Parallel()
	cause := errors.New("time is up")
	ctx, cancel := context.WithCancelCause(t.Context())
	f, done := runTree(ctx, t)
	cancel(cause)
	f.wantDead()
	if err := <-done; !errors.Is(err, cause) {
		t.Errorf("Run gave %v", err)
	}
	late := helper("exit", "0")
	if err := proc.Run(ctx, late); !errors.Is(err, cause) || late.Process != nil {
		t.Errorf("after the cancellation, Run gave %v and the process %v", err, late.Process)
	}
}

func TestTerminateReachesOnlyMembers(t *testing.T) {
	t.Parallel()
	f, tree, root := startTree(t)
	other, _, _ := startTree(t)
	if tree.Terminate(other.members["root"].pid) {
		t.Error("a process of another tree was signalled")
	}
	other.wantAlive()
	sent := tree.Terminate(f.members["root"].pid)
	if sent != (runtime.GOOS != "windows") {
		t.Fatalf("Terminate reported %v", sent)
	}
	if sent {
		_ = root.Wait()
		if got := proc.DescribeExit(root.ProcessState); got != "signal SIGTERM (terminated)" {
			t.Errorf("the root ended with %s", got)
		}
		delete(f.members, "root")
	}
	f.wantAlive()
}

func TestRunReportsHowItsCommandFailed(t *testing.T) {
	t.Parallel()
	codes := []string{"3", "255"}
	if runtime.GOOS == "windows" {
		codes = append(codes, "0xC0000005")
	}
	for _, code := range codes {
		var exit *exec.ExitError
		if err := proc.Run(t.Context(), helper("exit", code)); !errors.As(err, &exit) || proc.DescribeExit(exit.ProcessState) != "exit code "+code {
			t.Errorf("exit code %s gave %v", code, err)
		}
	}
	if err := proc.Run(t.Context(), exec.Command(filepath.Join(t.TempDir(), "absent.exe"))); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing program gave %v", err)
	}
}
