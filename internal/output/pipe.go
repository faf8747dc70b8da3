package output

import (
	"io"
	"os"

	"golang.org/x/term"
)

// IgnoreClosedPipe lets a command go on to its files and its verdict when a reader, such as head, has closed its pipe.
// A terminal is returned as it is, so that it can still be recognised.
func IgnoreClosedPipe(w io.Writer) io.Writer {
	if file, isFile := w.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		return w
	}
	return pipeWriter{w}
}

type pipeWriter struct {
	out io.Writer
}

func (w pipeWriter) Write(p []byte) (int, error) {
	n, err := w.out.Write(p)
	if isClosedPipe(err) {
		return len(p), nil
	}
	return n, err
}

func writesToFile(w io.Writer) bool {
	if wrapper, ok := w.(pipeWriter); ok {
		return writesToFile(wrapper.out)
	}
	_, isFile := w.(*os.File)
	return isFile
}
