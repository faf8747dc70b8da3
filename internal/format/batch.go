package format

import (
	"bytes"
	"io"
	"sync"
	"time"
)

// batchDelay is too short for a reader to notice.
const batchDelay = 50 * time.Millisecond

// batchWriter is a Writer that can join what comes in quick succession into one write.
// A script may finish thousands of test sets in a second, and a write for each costs more than its line.
type batchWriter struct {
	out io.Writer

	mutex sync.Mutex
	held  bytes.Buffer
	// err is that of a delayed write, which the next Write returns.
	err error
}

// hold writes text within batchDelay.
func (b *batchWriter) hold(text []byte) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.held.Len() == 0 {
		time.AfterFunc(batchDelay, func() { _ = b.flush() })
	}
	b.held.Write(text)
}

// Write writes what is held, and then text.
func (b *batchWriter) Write(text []byte) (int, error) {
	if err := b.flush(); err != nil {
		return 0, err
	}
	return b.out.Write(text)
}

func (b *batchWriter) flush() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.err == nil {
		_, b.err = b.held.WriteTo(b.out)
	}
	return b.err
}
