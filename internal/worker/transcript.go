package worker

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jlci/jlci/internal/secret"
)

// keptBytes is how much of the start, and of the end, of an item's output is kept.
const keptBytes = 512 << 10

// Transcript takes any amount of output in constant memory. It masks secrets, copies everything
// to a log, and keeps the start and the end.
type Transcript struct {
	masker *secret.Stream
	log    io.Writer
	live   io.WriteCloser

	head, tail []byte
	total      int64
}

// NewTranscript makes a Transcript. It ignores errors in writing to log, which the caller must check.
func NewTranscript(masker secret.Masker, log io.Writer) *Transcript {
	return &Transcript{masker: masker.Stream(), log: log}
}

// copyTo also sends output to live as it comes, as valid UTF-8, until the next Take.
func (t *Transcript) copyTo(live io.Writer) {
	t.live = transform.NewWriter(live, unicode.UTF8.NewDecoder())
}

func (t *Transcript) Write(output []byte) (int, error) {
	t.add(t.masker.Next(output))
	return len(output), nil
}

func (t *Transcript) add(masked []byte) {
	if len(masked) == 0 {
		return
	}
	_, _ = t.log.Write(masked)
	if t.live != nil {
		_, _ = t.live.Write(masked)
	}
	t.total += int64(len(masked))
	room := min(len(masked), keptBytes-len(t.head))
	t.head = append(t.head, masked[:room]...)
	t.tail = append(t.tail, masked[room:]...)
	if len(t.tail) > 2*keptBytes {
		t.tail = t.tail[:copy(t.tail, t.tail[len(t.tail)-keptBytes:])]
	}
}

// Take returns what was kept since the last Take, as valid UTF-8.
func (t *Transcript) Take() string {
	t.add(t.masker.Flush())
	if t.live != nil {
		_ = t.live.Close()
	}
	tail := t.tail[max(0, len(t.tail)-keptBytes):]
	text := string(t.head) + OmittedBytesLine(t.total-int64(len(t.head)+len(tail))) + string(tail)
	t.head, t.tail, t.total, t.live = nil, nil, 0, nil
	return strings.ToValidUTF8(text, "\uFFFD")
}

// OmittedBytesLine is the line that stands for bytes left out of a text; nothing if there are none.
func OmittedBytesLine(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("\n[… %d bytes left out …]\n", bytes)
}
