//go:build unix

package discover

import (
	"errors"
	"io"
	"syscall"
)

// descriptor is an open file without os.File's poller and finalizer, which cost more than reading a small file.
type descriptor int

func open(path string) (io.ReadCloser, error) {
	fd, err := uninterrupted(func() (int, error) { return syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0) })
	return descriptor(fd), err
}

func (d descriptor) Read(buffer []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return syscall.Read(int(d), buffer) })
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return max(n, 0), err
}

func (d descriptor) Close() error {
	return syscall.Close(int(d))
}

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
