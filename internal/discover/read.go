package discover

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/result"
)

// readAll reads sources in parallel, and returns in order those that have anything to report.
func readAll(sources []source) []*sourceFile {
	files := make([]*sourceFile, len(sources))
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(sources)) {
		readers.Add(1)
		go func() {
			defer readers.Done()
			var space workspace
			for i := next.Add(1) - 1; i < int64(len(sources)); i = next.Add(1) - 1 {
				files[i] = space.read(sources[i])
			}
		}()
	}
	readers.Wait()
	return slices.DeleteFunc(files, func(file *sourceFile) bool { return file == nil })
}

// workspace is memory that serves one file after another. Over thousands of small files,
// allocating for each, as textfile.Read does, costs as much as scanning them.
type workspace struct {
	raw     bytes.Buffer
	text    []byte
	scanned syntax.File
}

// read is nil for a file that mentions no definition.
func (w *workspace) read(source source) *sourceFile {
	if err := w.load(source.path); err != nil {
		return &sourceFile{source: source, errors: []result.Diagnostic{unreadable(source.path, err)}}
	}
	if !mentionsDefinition(w.text) {
		return nil
	}
	w.scanned.Scan(string(w.text))
	return readScanned(source, &w.scanned)
}

func (w *workspace) load(path string) error {
	// The flag means nothing to a regular file, but spares the four system calls in which os sets and clears it.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	w.raw.Reset()
	if _, err := w.raw.ReadFrom(io.LimitReader(file, syntax.MaxSize+1)); err != nil {
		return err
	}
	if w.raw.Len() > syntax.MaxSize {
		return fmt.Errorf("it is larger than the limit of %d MiB", syntax.MaxSize>>20)
	}
	w.text, _, err = transform.Append(unicode.BOMOverride(transform.Nop), w.text[:0], w.raw.Bytes())
	return err
}
