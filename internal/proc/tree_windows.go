package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// os/exec closes the main thread's handle, so ResumeThread cannot be used.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// Tree is a job object. Windows ends its processes when its handle closes, as it does when jlci is killed.
type Tree struct {
	job  windows.Handle
	once sync.Once
	// consoleModes are for Kill to restore.
	consoleModes map[windows.Handle]uint32
}

// Start starts cmd in a tree of its own. The caller waits for cmd, and must call Kill.
func Start(cmd *exec.Cmd) (*Tree, error) {
	return startInJob(cmd, &Tree{}, windows.CREATE_NEW_PROCESS_GROUP)
}

func startInJob(cmd *exec.Cmd, tree *Tree, flags uint32) (_ *Tree, err error) {
	if tree.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return nil, fmt.Errorf("creating a job object: %w", err)
	}
	if err := tree.start(cmd, flags); err != nil {
		tree.Kill()
		return nil, err
	}
	return tree, nil
}

func (t *Tree) start(cmd *exec.Cmd, flags uint32) error {
	if err := t.limit(windows.JOBOBJECT_BASIC_LIMIT_INFORMATION{}); err != nil {
		return fmt.Errorf("configuring a job object: %w", err)
	}
	// Suspended, so that a launcher cannot start the real Julia before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | flags}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := t.assignAndResume(cmd.Process.Pid); err != nil {
		return errors.Join(fmt.Errorf("putting %s in a job object: %w", cmd.Path, err), cmd.Process.Kill(), cmd.Wait())
	}
	return nil
}

// limit sets the job's limits, which always end its processes when it closes.
func (t *Tree) limit(basic windows.JOBOBJECT_BASIC_LIMIT_INFORMATION) error {
	basic.LimitFlags |= windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	limits := windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{BasicLimitInformation: basic}
	_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return err
}

func (t *Tree) lowerPriority() {
	_ = t.limit(windows.JOBOBJECT_BASIC_LIMIT_INFORMATION{LimitFlags: windows.JOB_OBJECT_LIMIT_PRIORITY_CLASS, PriorityClass: windows.IDLE_PRIORITY_CLASS})
}

func (t *Tree) assignAndResume(pid int) error {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(access, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// Terminate reports false: Windows has no signal that makes Julia print a backtrace and exit.
func (t *Tree) Terminate(int) bool {
	return false
}

// Kill ends every process in the tree. It may be called more than once.
func (t *Tree) Kill() {
	t.once.Do(func() {
		_ = windows.TerminateJobObject(t.job, 1)
		_ = windows.CloseHandle(t.job)
		for handle, mode := range t.consoleModes {
			_ = windows.SetConsoleMode(handle, mode)
		}
	})
}

// DescribeExit says how a process ended. Exception codes, such as 0xC0000005, are conventionally written in hexadecimal.
func DescribeExit(state *os.ProcessState) string {
	code := uint32(state.ExitCode())
	if code > 0xFFFF {
		return fmt.Sprintf("exit code 0x%X", code)
	}
	return fmt.Sprintf("exit code %d", code)
}
