package pool

import (
	"cmp"
	"io"
	"os"
	"sync"
)

// logFile is created when first written to, unless it has no path.
// Several goroutines may write to it. It keeps its first error for close.
type logFile struct {
	path string
	// live, if not nil, gets the same, without the headings.
	live io.Writer
	lock sync.Mutex
	file *os.File
	err  error
}

func (l *logFile) Write(text []byte) (int, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.live != nil {
		_, _ = l.live.Write(text)
	}
	l.save(text)
	return len(text), nil
}

func (l *logFile) heading(title string) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.save([]byte("\n── " + title + "\n"))
}

func (l *logFile) save(text []byte) {
	if l.path != "" && l.file == nil && l.err == nil {
		l.file, l.err = os.Create(l.path)
	}
	if l.file != nil && l.err == nil {
		_, l.err = l.file.Write(text)
	}
}

func (l *logFile) close() error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.file == nil {
		return l.err
	}
	return cmp.Or(l.err, l.file.Close())
}
