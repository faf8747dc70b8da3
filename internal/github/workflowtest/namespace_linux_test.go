package workflowtest

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// binaryVariable holds the jlci that the tests use, and marks the process that runs inside the namespace.
const binaryVariable = "JLCI_TEST_BINARY"

// errNoNamespace is nil only inside the namespace.
var errNoNamespace = errors.New("no network namespace was entered")

// TestMain runs the tests again in a network namespace of their own, because act reaches outside on every start.
func TestMain(m *testing.M) {
	flag.Parse()
	if os.Getenv(binaryVariable) != "" {
		errNoNamespace = startLoopback()
	} else if !testing.Short() {
		var exit *exec.ExitError
		if errNoNamespace = runInNamespace(); errNoNamespace == nil {
			return
		} else if errors.As(errNoNamespace, &exit) {
			os.Exit(1)
		}
	}
	m.Run()
}

// runInNamespace gives an *exec.ExitError if the tests ran and failed.
func runInNamespace() error {
	folder, err := os.MkdirTemp("", "jlci-workflowtest-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	binary := filepath.Join(folder, "jlci")
	if output, err := exec.Command("go", "build", "-o", binary, "github.com/jlci/jlci/cmd/jlci").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %s\n%s", err.Error(), output)
	}
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), binaryVariable+"="+binary)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		tests.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		tests.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		tests.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return tests.Run()
}

// startLoopback brings lo up, after making sure that no other interface is.
func startLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, candidate := range interfaces {
		if candidate.Flags&net.FlagUp != 0 && candidate.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the interface %s is up", candidate.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
