//go:build unix

package output

import (
	"errors"
	"syscall"
)

// isClosedPipe also knows the sockets that some shells and tools use for pipes.
func isClosedPipe(err error) bool {
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)
}
