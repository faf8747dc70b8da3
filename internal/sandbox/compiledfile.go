package sandbox

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
)

const (
	compiledMagic = "\xfbjli\r\n\x1a\n"
	// maxNameBytes is more than any path takes. A longer name means that the file is damaged.
	maxNameBytes = 1 << 17
)

// compiledFile is a .ji file of a Julia before 1.11, laid out as parse_cache_header in base/loading.jl reads it.
type compiledFile struct {
	content *io.SectionReader
	// inputs are the files that Julia checks before it uses this one. The module's own file is the first.
	inputs []compiledInput
	// sourcesAt is the offset of the text of the included files.
	sourcesAt int64
}

type compiledInput struct {
	path string
	// modified is in seconds since 1970.
	modified float64
}

// readCompiledFile reads the header. It returns nil for a file that is damaged or of another format.
func readCompiledFile(julia *install.Julia, content *io.SectionReader) *compiledFile {
	r := newFieldReader(content, 0)
	if string(r.bytes(len(compiledMagic))) != compiledMagic {
		return nil
	}
	r.skip(2 + 2 + 1) // the format's version, the byte order and the size of a pointer
	for range 5 {     // the system, the architecture, and Julia's version, branch and commit
		r.skipPastZero()
	}
	if julia.AtLeast(1, 9) {
		r.skip(1 + 3*8 + 1) // the kind of file, a checksum, two offsets and the flags
	}
	for r.name() != "" {
		r.skip(16 + 8) // a module's UUID and build
	}
	file := &compiledFile{content: content}
	size := int64(r.uint64())
	end := r.offset + size
	for path := r.name(); path != ""; path = r.name() {
		modified := math.Float64frombits(r.uint64())
		// The names of the modules around the include follow, unless it was in Main.
		for more := r.uint32() != 0; more; {
			more = r.name() != ""
		}
		// An entry that starts with a zero is an imported package.
		if !strings.HasPrefix(path, "\x00") {
			file.inputs = append(file.inputs, compiledInput{path, modified})
		}
	}
	r.skip(end - 8 - r.offset) // preferences
	file.sourcesAt = int64(r.uint64())
	if r.failed || len(file.inputs) == 0 || file.sourcesAt < end {
		return nil
	}
	return file
}

// sources has the text of each included file by its path, or is nil if that part is damaged.
// It lacks the files that were only named in include_dependency.
func (f *compiledFile) sources() map[string][]byte {
	r := newFieldReader(f.content, f.sourcesAt)
	texts := map[string][]byte{}
	for path := r.name(); path != ""; path = r.name() {
		size := r.uint64()
		if size > uint64(f.content.Size()-r.offset) {
			return nil
		}
		texts[path] = r.bytes(int(size))
	}
	if r.failed {
		return nil
	}
	return texts
}

// fieldReader gives zeros from its first failure on, which ends every list.
type fieldReader struct {
	source *bufio.Reader
	offset int64
	failed bool
}

func newFieldReader(content *io.SectionReader, offset int64) *fieldReader {
	return &fieldReader{source: bufio.NewReader(io.NewSectionReader(content, offset, content.Size()-offset)), offset: offset}
}

func (r *fieldReader) bytes(count int) []byte {
	field := make([]byte, count)
	if _, err := io.ReadFull(r.source, field); err != nil || r.failed {
		r.failed = true
		clear(field)
	}
	r.offset += int64(count)
	return field
}

func (r *fieldReader) skip(count int64) {
	_, err := r.source.Discard(int(count))
	r.offset, r.failed = r.offset+count, r.failed || err != nil
}

func (r *fieldReader) skipPastZero() {
	field, err := r.source.ReadSlice(0)
	r.offset, r.failed = r.offset+int64(len(field)), r.failed || err != nil
}

func (r *fieldReader) uint32() uint32 {
	return binary.NativeEndian.Uint32(r.bytes(4))
}

func (r *fieldReader) uint64() uint64 {
	return binary.NativeEndian.Uint64(r.bytes(8))
}

// name is a string with its length in front. An empty one ends a list.
func (r *fieldReader) name() string {
	size := r.uint32()
	if size > maxNameBytes {
		r.failed = true
		return ""
	}
	return string(r.bytes(int(size)))
}
