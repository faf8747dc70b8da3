package git

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// maxLineBytes is the most that is read of a line. Only a file's name needs more than its start.
const maxLineBytes = 64 << 10

var hunkHeader = regexp.MustCompile(`^@@ -\d+(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@`)

// AddedLines reads the hunks of one file, without a header, as GitHub's API gives them.
func AddedLines(hunks string) ([]result.LineRange, error) {
	files, err := parseDiff(strings.NewReader(hunks))
	return files[""], err
}

type diffParser struct {
	files Lines
	name  string
	// next is the number of the new file's next line. oldLeft and newLeft count what remains of the hunk,
	// in which a line of a file may look like a header.
	next, oldLeft, newLeft int
}

// parseDiff gives the added lines of a unified diff, by the name of the new file, or of the old one if it was deleted.
func parseDiff(diff io.Reader) (Lines, error) {
	p := diffParser{files: Lines{}}
	reader := bufio.NewReaderSize(diff, maxLineBytes)
	for {
		start, err := reader.ReadSlice('\n')
		if len(start) > 0 {
			if err := p.read(start); err != nil {
				return nil, err
			}
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = reader.ReadSlice('\n')
		}
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF):
			return nil, err
		case p.inHunk():
			return nil, errors.New("the diff is cut short")
		default:
			return p.files, nil
		}
	}
}

func (p *diffParser) inHunk() bool {
	return p.oldLeft > 0 || p.newLeft > 0
}

func (p *diffParser) read(line []byte) error {
	if !p.inHunk() {
		return p.readHeader(strings.TrimSuffix(string(line), "\n"))
	}
	switch line[0] {
	case '\\': // No newline at end of file
	case '-':
		p.oldLeft--
	case '+':
		lines := p.files[p.name]
		if last := len(lines) - 1; last >= 0 && lines[last].Last == p.next-1 {
			lines[last].Last = p.next
		} else {
			p.files[p.name] = append(lines, result.LineRange{First: p.next, Last: p.next})
		}
		p.next, p.newLeft = p.next+1, p.newLeft-1
	default:
		p.next, p.oldLeft, p.newLeft = p.next+1, p.oldLeft-1, p.newLeft-1
	}
	return nil
}

func (p *diffParser) readHeader(line string) (err error) {
	switch kind, rest, _ := strings.Cut(line, " "); kind {
	case "---":
		p.name, err = fileName(rest)
	case "+++":
		if rest != "/dev/null" {
			p.name, err = fileName(rest)
		}
		p.files[p.name] = nil
	case "@@":
		match := hunkHeader.FindStringSubmatch(line)
		if match == nil {
			return fmt.Errorf("the diff has a hunk that starts with %.40q", line)
		}
		p.oldLeft, _ = strconv.Atoi(cmp.Or(match[1], "1"))
		p.next, _ = strconv.Atoi(match[2])
		p.newLeft, _ = strconv.Atoi(cmp.Or(match[3], "1"))
	}
	return err
}

// fileName reads a/NAME or b/NAME. git ends a name that has a space with a tab, and quotes an odd one as Go would.
func fileName(text string) (name string, err error) {
	if name = strings.TrimSuffix(text, "\t"); strings.HasPrefix(name, `"`) {
		if name, err = strconv.Unquote(name); err != nil {
			return "", fmt.Errorf("the diff has the file name %.200q", text)
		}
	}
	_, name, _ = strings.Cut(name, "/")
	return name, nil
}
