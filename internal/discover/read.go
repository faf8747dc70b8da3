package discover

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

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
			var buffers readBuffers
			for i := next.Add(1) - 1; i < int64(len(sources)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				files[i] = buffers.read(sources[i])
			}
		}()
	}
	readers.Wait()
	return slices.DeleteFunc(files, func(file *sourceFile) bool { return file == nil })
}

// readBuffers is the memory that one goroutine reuses for each of its files.
type readBuffers struct {
	text    textfile.Reader
	scanned syntax.File
}

// read is nil for a file that mentions no definition, unless it is a test file by its folder or name.
func (b *readBuffers) read(source source) *sourceFile {
	text, err := b.text.Read(source.path, syntax.MaxSize)
	if err != nil {
		return &sourceFile{source: source, errors: []result.Diagnostic{unreadable(source.path, err)}}
	}
	if !source.owner.isTestFile(source.path) && !mentionsDefinition(text) {
		return nil
	}
	b.scanned.Scan(string(text))
	return readScanned(source, &b.scanned)
}

// unreadable reports a file or folder that could not be read. The message leaves out the path, which the diagnostic has.
func unreadable(path string, err error) result.Diagnostic {
	var pathError *fs.PathError
	var tooLarge *textfile.TooLargeError
	switch {
	case errors.As(err, &pathError):
		err = pathError.Err
	case errors.As(err, &tooLarge):
		err = fmt.Errorf("it is larger than the limit of %d MiB", tooLarge.Limit>>20)
	}
	return diagnostic(path, 0, 0, "not searched for test items: %v; to leave it out, exclude it in %s", err, configName)
}
