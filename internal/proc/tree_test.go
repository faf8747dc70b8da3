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

// waitLimit is reached only by a test that fails.
const waitLimit = time.Minute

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
	_ = m.conn.SetReadDeadline(time.Now().Add(waitLimit))
	_, err := m.conn.Read(make([]byte, 1))
	return err == nil
}

// helperGroup is the helper processes that have connected to one address, by role.
type helperGroup struct {
	t        *testing.T
	listener *net.TCPListener
	members  map[string]member
}

func newHelperGroup(t *testing.T) *helperGroup {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return &helperGroup{t: t, listener: listener, members: map[string]member{}}
}

func (g *helperGroup) command(role string) *exec.Cmd {
	return helper(role, g.listener.Addr().String())
}

// await waits until the root, all its descendants and the other roles are running.
func (g *helperGroup) await(others ...string) {
	g.t.Helper()
	roles := append([]string{"root", "child", "child without variables", "grandchild", "orphan"}, others...)
	if reachesDetached {
		roles = append(roles, "detached")
	}
	_ = g.listener.SetDeadline(time.Now().Add(waitLimit))
	for range roles {
		conn, err := g.listener.Accept()
		if err != nil {
			g.t.Fatalf("of %q, only %v started: %v", roles, g.members, err)
		}
		g.t.Cleanup(func() { conn.Close() })
		line, _ := bufio.NewReader(conn).ReadString('\n')
		number, role, _ := strings.Cut(strings.TrimSpace(line), " ")
		pid, _ := strconv.Atoi(number)
		g.members[role] = member{pid, conn}
	}
	g.wantAlive()
}

func (g *helperGroup) wantAlive() {
	g.t.Helper()
	for role, m := range g.members {
		if !m.alive() {
			g.t.Fatalf("%q has died", role)
		}
	}
}

func (g *helperGroup) wantDead() {
	g.t.Helper()
	for role, m := range g.members {
		_ = m.conn.SetReadDeadline(time.Now().Add(waitLimit))
		if _, err := m.conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
			g.t.Fatalf("%q is still running", role)
		}
	}
}

// startTree gives a running tree, with the command of its root.
func startTree(t *testing.T) (*helperGroup, *proc.Tree, *exec.Cmd) {
	t.Helper()
	g := newHelperGroup(t)
	root := g.command("root")
	tree, err := proc.Start(root)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		tree.Kill()
		_ = root.Wait()
	})
	g.await()
	return g, tree, root
}

func TestKillEndsTheWholeTreeAndNoOther(t *testing.T) {
	t.Parallel()
	g, tree, _ := startTree(t)
	other, _, _ := startTree(t)
	tree.Kill()
	g.wantDead()
	tree.Kill()
	other.wantAlive()
}

func TestKillEndsTheDescendantsOfADeadRoot(t *testing.T) {
	t.Parallel()
	g, tree, root := startTree(t)
	if err := root.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = root.Wait()
	delete(g.members, "root")
	g.wantAlive()
	tree.Kill()
	g.wantDead()
}

func TestTreeEndsWhenItsOwnerIsKilled(t *testing.T) {
	t.Parallel()
	other, _, _ := startTree(t)
	g := newHelperGroup(t)
	owner := g.command("owner")
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	g.await("owner")
	if err := owner.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = owner.Wait()
	g.wantDead()
	other.wantAlive()
}

// runTree starts proc.Run on a root whose child shares its output pipe.
func runTree(ctx context.Context, t *testing.T) (*helperGroup, <-chan error) {
	t.Helper()
	g, done := newHelperGroup(t), make(chan error, 1)
	root := g.command("root")
	root.Stdout = new(bytes.Buffer)
	go func() { done <- proc.Run(ctx, root) }()
	g.await()
	return g, done
}

func TestRunEndsTheDescendantsOfItsCommand(t *testing.T) {
	t.Parallel()
	g, done := runTree(t.Context(), t)
	g.members["root"].conn.Close()
	delete(g.members, "root")
	g.wantDead()
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func TestRunEndsTheTreeWhenCancelled(t *testing.T) {
	t.Parallel()
	cause := errors.New("time is up")
	ctx, cancel := context.WithCancelCause(t.Context())
	g, done := runTree(ctx, t)
	cancel(cause)
	g.wantDead()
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
	g, tree, root := startTree(t)
	other, _, _ := startTree(t)
	if tree.Terminate(other.members["root"].pid) {
		t.Error("a process of another tree was signalled")
	}
	other.wantAlive()
	sent := tree.Terminate(g.members["root"].pid)
	if sent != (runtime.GOOS != "windows") {
		t.Fatalf("Terminate reported %v", sent)
	}
	if sent {
		_ = root.Wait()
		if got := proc.DescribeExit(root.ProcessState); got != "signal SIGTERM (terminated)" {
			t.Errorf("the root ended with %s", got)
		}
		delete(g.members, "root")
	}
	g.wantAlive()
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
