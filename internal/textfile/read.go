// Package textfile reads text with or without a byte order mark, and writes files atomically.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode drops a byte order mark, and turns the UTF-16 that one announces into UTF-8.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// TooLargeError is the error for a file that is over the limit.
type TooLargeError struct {
	Path string
	// Size is 0 where it is not known.
	Size, Limit int64
}

func (e *TooLargeError) Error() string {
	if e.Size == 0 {
		return fmt.Sprintf("%s has more than the limit of %d bytes", e.Path, e.Limit)
	}
	return fmt.Sprintf("%s has %d bytes; the limit is %d", e.Path, e.Size, e.Limit)
}

// Read returns a file's decoded text. A file of more than limit bytes is refused unread.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, &TooLargeError{path, info.Size(), limit}
	}
	var r Reader
	r.raw.Grow(int(info.Size()) + bytes.MinRead)
	return r.readAll(file, limit)
}

// Reader reads many small regular files, one after another. It reuses its memory and makes fewer system calls
// than Read, which over thousands of files saves as much time as scanning them takes.
type Reader struct {
	raw  bytes.Buffer
	text []byte
}

// Read returns a regular file's decoded text, which is valid until the next call.
func (r *Reader) Read(path string, limit int64) ([]byte, error) {
	// A regular file ignores O_NONBLOCK. Without it, package os sets and clears the flag itself, in four system calls.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return r.readAll(file, limit)
}

func (r *Reader) readAll(file *os.File, limit int64) (text []byte, err error) {
	r.raw.Reset()
	if _, err := r.raw.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, err
	}
	if int64(r.raw.Len()) > limit {
		return nil, &TooLargeError{Path: file.Name(), Limit: limit}
	}
	r.text, _, err = transform.Append(unicode.BOMOverride(transform.Nop), r.text[:0], r.raw.Bytes())
	return r.text, err
}
