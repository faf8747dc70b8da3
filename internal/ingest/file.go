package ingest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

const (
	// maxFileSize is the size in bytes above which a file is refused unread.
	maxFileSize = 1 << 30
	// headSize is how many bytes at the start of a file decide its kind.
	headSize = 4096
)

var (
	errEmpty    = errors.New("it is empty")
	errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)
)

// notAnInputError is the error for an undamaged file that is not an input of a report.
type notAnInputError string

func (o notAnInputError) Error() string { return string(o) }

const errUnknownKind = notAnInputError("it is not results JSON, JUnit XML, LCOV or SARIF")

// signatures recognise a file whatever its name. SARIF is told from results once it is parsed.
var signatures = []struct {
	kind    Kind
	pattern *regexp.Regexp
}{
	{KindResults, regexp.MustCompile(`^\s*\{\s*"(definition_errors|testitems|process_outputs)"`)},
	{KindJUnit, regexp.MustCompile(`(?s)^\s*(<[?!].*?>\s*)*<testsuites?\b`)},
	{KindLCOV, regexp.MustCompile(`^\s*(#.*\s+)*(TN|SF):`)},
}

// ownLCOVHead matches how jlci starts LCOV: a path from the repository root, followed directly by its lines.
var ownLCOVHead = regexp.MustCompile(`^\s*(` + result.LCOVMark + `\s+)?SF:[^/:\n][^:\n]*\nDA:`)

func kindByExtension(path string) Kind {
	return map[string]Kind{
		".json": KindResults, ".xml": KindJUnit, ".sarif": KindSARIF,
		".info": KindLCOV, ".lcov": KindLCOV,
	}[strings.ToLower(filepath.Ext(path))]
}

// ReadResults reads one results file, whatever its name.
func ReadResults(path string) (*result.Result, error) {
	var buffer bytes.Buffer
	file := &source{location: path, File: File{Kind: KindResults}}
	err := file.load(&buffer)
	if err == nil {
		file.Result, err = parseResults(dropIndentation(buffer.Bytes()))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	new(interner).intern(file.Result)
	return file.Result, nil
}

func (s *source) read(buffer *bytes.Buffer, workspace string) {
	s.Kind = kindByExtension(s.location)
	err := s.load(buffer)
	if err == nil {
		err = s.parse(buffer.Bytes(), workspace)
	}
	var other notAnInputError
	switch {
	case errors.As(err, &other):
		s.Kind, s.Notice = "", other.Error()
	case s.role == lintOnly && s.Kind != KindSARIF && !s.mayBeDamagedSARIF(err, buffer.Bytes()):
		s.File = File{Path: s.Path, Size: s.Size, SHA256: s.SHA256, Notice: "it is not SARIF, and lies among the lint results"}
	default:
		s.Err = err
	}
}

// mayBeDamagedSARIF tells a linter's broken .json from the other files that may lie with lint results.
func (s *source) mayBeDamagedSARIF(err error, text []byte) bool {
	return err != nil && (s.Named || s.Kind == KindResults &&
		(errors.Is(err, errEmpty) || errors.Is(err, errJSONCut) || bytes.Contains(text, []byte(`"runs"`))))
}

// load puts the file's text in buffer, and notes its size, its digest and the kind that its start shows.
// It reads no further if neither its name nor its start shows a kind, and it was not asked for by name.
func (s *source) load(buffer *bytes.Buffer) error {
	file, err := os.Open(s.location)
	if err != nil {
		return withoutPath(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return withoutPath(err)
	}
	s.Size = info.Size()
	digest, limited := sha256.New(), &io.LimitedReader{R: file, N: maxFileSize + 1}
	text := textfile.Decode(io.TeeReader(limited, digest))
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(text, headSize)); err != nil {
		return withoutPath(err)
	}
	for _, signature := range signatures {
		if signature.pattern.Match(buffer.Bytes()) {
			s.Kind = signature.kind
		}
	}
	if s.Kind == "" && !s.Named {
		return errUnknownKind
	}
	if s.Size > maxFileSize {
		return errTooLarge
	}
	buffer.Grow(int(s.Size) + bytes.MinRead)
	if _, err := buffer.ReadFrom(text); err != nil {
		return withoutPath(err)
	}
	if limited.N == 0 {
		return errTooLarge
	}
	s.Size, s.SHA256 = maxFileSize+1-limited.N, hex.EncodeToString(digest.Sum(nil))
	if len(bytes.TrimSpace(buffer.Bytes())) == 0 {
		return errEmpty
	}
	return nil
}

func (s *source) parse(text []byte, workspace string) (err error) {
	// A file that was asked for by name is meant to be read, even if too little is left of it to recognise.
	s.Kind = cmp.Or(s.Kind, map[byte]Kind{'{': KindResults, '<': KindJUnit}[bytes.TrimSpace(text)[0]])
	switch s.Kind {
	case KindResults:
		text = dropIndentation(text)
		if s.Result, err = parseResults(text); errors.Is(err, errIsSARIF) {
			s.Kind = KindSARIF
			return s.parse(text, workspace)
		}
	case KindJUnit:
		s.Cases, err = parseJUnit(text)
		s.Marked = bytes.Contains(text[:min(len(text), headSize)], []byte(result.JUnitMark))
	case KindLCOV:
		s.Marked = bytes.HasPrefix(text, []byte(result.LCOVMark))
		s.InOwnLayout = ownLCOVHead.Match(text[:min(len(text), headSize)]) && bytes.Contains(text, []byte("\nLH:"))
		s.TextDigest = fmt.Sprintf("text %x", sha256.Sum256(bytes.ReplaceAll(bytes.TrimSpace(text), []byte("\r"), nil)))
		// Many things end in .info.
		if s.Result, err = parseLCOV(text); errors.Is(err, errNotLCOV) && !strings.Contains(strings.ToLower(filepath.Base(s.location)), "cov") {
			return errUnknownKind
		}
	case KindSARIF:
		s.Lint, err = parseSARIF(text, workspace)
	default:
		err = errUnknownKind
	}
	return err
}
