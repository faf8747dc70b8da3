package compilecache

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"strconv"
	"unicode/utf8"
)

const (
	// typicalSeconds stands in for a signature's time before Julia 1.12, which is the first to print it.
	typicalSeconds    = 0.03
	maxSignatureBytes = 16 << 10
	// maxReadBytes bounds what is in memory of a file that a worker is writing.
	maxReadBytes = 4 << 20
)

var (
	traceLine = regexp.MustCompile(`^(?:#= *([0-9.]+) ms =# )?precompile\((.+)\)(?: # recompile)?\r?\n$`)
	// rootModule finds A in A.B.c.
	rootModule = regexp.MustCompile(`[{(, <>:=]([\pL_][\pL\pN_!]*)\.`)
)

// parseTraceLine reads a line of --trace-compile. It returns nil for one that is of no use.
func parseTraceLine(line []byte) *signature {
	if len(line) > maxSignatureBytes || !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
		return nil
	}
	match := traceLine.FindSubmatch(line)
	if match == nil {
		return nil
	}
	s := &signature{Text: string(match[2]), Seconds: typicalSeconds}
	if milliseconds, err := strconv.ParseFloat(string(match[1]), 64); err == nil {
		s.Seconds = milliseconds / 1000
	}
	return s
}

// modules are the top-level modules that the signature names.
func (s *signature) modules() names {
	found := names{}
	for _, match := range rootModule.FindAllStringSubmatch(s.Text, -1) {
		found[match[1]] = true
	}
	return found
}

// note is what worker/julia/images.jl says of a module or an image.
type note struct {
	kind, name string
	// position is the size that the trace had.
	position int64
	build    packageBuild
}

// parseNotes reads the notes that are whole, and says how many bytes they take.
func parseNotes(text []byte) (notes []note, size int) {
	const fieldCount = 6
	for {
		fields := bytes.SplitN(text[size:], []byte{0}, fieldCount+1)
		if len(fields) <= fieldCount {
			return notes, size
		}
		position, _ := strconv.ParseInt(string(fields[1]), 10, 64)
		n := note{kind: string(fields[0]), position: position, name: string(fields[2])}
		n.build = packageBuild{UUID: string(fields[3]), ID: string(fields[4]), File: string(fields[5]), Own: n.kind == "own"}
		notes, size = append(notes, n), len(text)-len(fields[fieldCount])
	}
}

// readFrom reads what has been added to a file, up to maxReadBytes.
func readFrom(path string, offset int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, offset, maxReadBytes))
	return text
}
