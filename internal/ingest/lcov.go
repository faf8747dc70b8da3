package ingest

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// maxCoveredLines bounds the lengths of an LCOV file's sources together. Each line takes memory, listed or not.
const maxCoveredLines = 20_000_000

var lcovTag = regexp.MustCompile(`^[A-Z]+$`)

var (
	errLCOVCut = errors.New("it is cut short: its last record has no end_of_record")
	errNotLCOV = errors.New("it is not valid LCOV: it does not begin with a TN or SF line")
)

type lcovReader struct {
	files   []result.FileCoverage
	indexes map[string]int
	// current is the index of the open record's file, or -1.
	current int
	lines   int
}

// parseLCOV reads the SF and DA lines of a tracefile, and sums the records of a source that has several.
func parseLCOV(text []byte) (*result.Result, error) {
	reader := lcovReader{indexes: map[string]int{}, current: -1}
	number, begun, closed := 0, false, false
	for whole := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))) {
		number++
		line := strings.TrimSpace(whole)
		if line == "" || line[0] == '#' {
			continue
		}
		// A file of zeros is what a crash leaves of one that was being written.
		if tag, _, _ := strings.Cut(line, ":"); !begun && !lcovTag.MatchString(tag) && line[0] != 0 {
			return nil, errNotLCOV
		}
		begun, closed = true, line == "end_of_record"
		if !closed && !strings.HasSuffix(whole, "\n") {
			break
		}
		if err := reader.readLine(line); err != nil {
			return nil, fmt.Errorf("it is not valid LCOV: line %d: %w", number, err)
		}
	}
	if !closed {
		return nil, errLCOVCut
	}
	return &result.Result{Coverage: reader.files}, nil
}

func (r *lcovReader) readLine(line string) error {
	tag, value, tagged := strings.Cut(line, ":")
	switch {
	case line == "end_of_record":
		r.current = -1
	case tag == "SF" && r.current >= 0:
		return errors.New("SF comes before the previous record's end_of_record")
	case tag == "SF" && value != "":
		r.open(sourceURI(value))
	case tag == "DA" && r.current < 0:
		return errors.New("DA comes before any SF")
	case tag == "DA":
		return r.count(value)
	case !tagged || !lcovTag.MatchString(tag):
		return fmt.Errorf("expected TAG:VALUE or end_of_record, found %.40q", line)
	}
	return nil
}

func (r *lcovReader) open(uri string) {
	index, seen := r.indexes[uri]
	if !seen {
		index = len(r.files)
		r.indexes[uri] = index
		r.files = append(r.files, result.FileCoverage{URI: strings.Clone(uri)})
	}
	r.current = index
}

func (r *lcovReader) count(value string) error {
	lineText, rest, _ := strings.Cut(value, ",")
	hitsText, _, _ := strings.Cut(rest, ",") // A checksum may follow.
	line, err := strconv.Atoi(strings.TrimSpace(lineText))
	hits, ok := parseHits(strings.TrimSpace(hitsText))
	if err != nil || line < 0 || !ok {
		return fmt.Errorf("expected DA:LINE,HITS, found %.40q", "DA:"+value)
	}
	if line == 0 { // Some compilers put generated code on line 0.
		return nil
	}
	lines := &r.files[r.current].Coverage
	if missing := line - len(*lines); missing > 0 {
		if missing > maxCoveredLines-r.lines {
			return fmt.Errorf("its sources pass the limit of %d lines in all", maxCoveredLines)
		}
		r.lines += missing
		*lines = append(*lines, make([]*int64, missing)...)
	}
	if earlier := (*lines)[line-1]; earlier != nil {
		hits += min(*earlier, math.MaxInt64-hits)
	}
	(*lines)[line-1] = &hits
	return nil
}

// parseHits also takes the floats that some tools write, and the negative or huge counts of an overflow.
func parseHits(text string) (int64, bool) {
	if hits, err := strconv.ParseInt(text, 10, 64); err == nil {
		return max(hits, 0), true
	}
	hits, err := strconv.ParseFloat(text, 64)
	if hits >= math.MaxInt64 {
		return math.MaxInt64, true
	}
	return int64(max(hits, 0)), err == nil && !math.IsNaN(hits)
}

// sourceURI is a file: URI for an absolute path of any system, and a relative path with slashes.
func sourceURI(path string) string {
	slashed := result.URIPath(path)
	if strings.HasPrefix(slashed, "/") || len(slashed) > 2 && slashed[1:3] == ":/" {
		return result.FileURI(slashed)
	}
	return strings.TrimPrefix(strings.ReplaceAll(slashed, `\`, "/"), "./")
}
