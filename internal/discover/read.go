package discover

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

// readAll reads sources in parallel, and returns in order those that have anything to report.
func readAll(ctx context.Context, sources []source) []*sourceFile {
	files := make([]*sourceFile, len(sources))
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(sources)) {
		readers.Add(1)
		go func() {
			defer readers.Done()
			var space workspace
			for i := next.Add(1) - 1; i < int64(len(sources)) && ctx.Err() == nil; i = next.Add(1) - 1 {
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
	scanned syntax.File
}

// read is nil for a file that mentions no definition, unless it is a test file by its place or name.
func (w *workspace) read(source source) *sourceFile {
	text, err := w.load(source.path)
	if err != nil {
		return &sourceFile{source: source, errors: []result.Diagnostic{unreadable(source.path, err)}}
	}
	if !source.owner.hasAsTest(source.path) && !mentionsDefinition(text) {
		return nil
	}
	w.scanned.Scan(string(text))
	return readScanned(source, &w.scanned)
}

// load returns a file's decoded text, which is valid until the next call.
func (w *workspace) load(path string) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	w.raw.Reset()
	if _, err := w.raw.ReadFrom(io.LimitReader(file, syntax.MaxSize+1)); err != nil {
		return nil, err
	}
	raw := w.raw.Bytes()
	switch {
	case len(raw) > syntax.MaxSize:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", syntax.MaxSize>>20)
	case len(raw) == 0 || raw[0] < utf8.RuneSelf: // no byte order mark, so nothing to copy
		return raw, nil
	}
	return io.ReadAll(textfile.Decode(&w.raw))
}
