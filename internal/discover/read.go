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
	inParallel(ctx, len(sources), func(buffers *readBuffers, i int) { files[i] = buffers.read(sources[i]) })
	return slices.DeleteFunc(files, func(file *sourceFile) bool { return file == nil })
}

// scanPlainFiles does the scanning that readAll put off.
func scanPlainFiles(ctx context.Context, files []*sourceFile) {
	inParallel(ctx, len(files), func(buffers *readBuffers, i int) {
		if file := files[i]; file.isPlain {
			buffers.scanned.Scan(file.text)
			file.outside = readScanned(file.source, &buffers.scanned).outside
		}
	})
}

func inParallel(ctx context.Context, count int, do func(buffers *readBuffers, i int)) {
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) {
		readers.Add(1)
		go func() {
			defer readers.Done()
			var buffers readBuffers
			for i := next.Add(1) - 1; i < int64(count) && ctx.Err() == nil; i = next.Add(1) - 1 {
				do(&buffers, int(i))
			}
		}()
	}
	readers.Wait()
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
	switch {
	case mentionsDefinition(text):
		b.scanned.Scan(string(text))
		return readScanned(source, &b.scanned)
	case source.owner.isTestFile(source.path):
		return &sourceFile{source: source, text: string(text), isPlain: true}
	}
	return nil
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
