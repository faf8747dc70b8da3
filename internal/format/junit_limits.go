package format

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// junitMaxBytes is the size from which some dashboards silently ignore a report.
const junitMaxBytes = 8 << 20

// junitLimits are how many bytes each text of a kind may keep.
type junitLimits struct {
	messages, failedOutput, otherOutput int
	omitPerf                            bool
}

// limitsThatFit tightens the limits until what write produces fits, giving up what matters least first.
// No case is ever dropped, so a report of very many may still be too large.
func limitsThatFit(write func(io.Writer, junitLimits) error) junitLimits {
	limits := junitLimits{messages: junitMaxBytes, failedOutput: junitMaxBytes, otherOutput: junitMaxBytes}
	for write(&sizeCheck{}, limits) != nil {
		switch {
		case limits.otherOutput > 256:
			limits.otherOutput /= 2
		case limits.failedOutput > 4096:
			limits.failedOutput /= 2
		case !limits.omitPerf:
			limits.otherOutput, limits.omitPerf = 0, true
		case limits.messages > 4096:
			limits.messages /= 2
		case limits.failedOutput > 0:
			limits.failedOutput = limits.failedOutput / 512 * 256
		case limits.messages > 256:
			limits.messages /= 2
		default:
			return limits
		}
	}
	return limits
}

// sizeCheck is a Writer that fails as soon as it has been given too much.
type sizeCheck struct{ written int }

func (s *sizeCheck) Write(p []byte) (int, error) {
	if s.written += len(p); s.written >= junitMaxBytes {
		return 0, errors.New("too large")
	}
	return len(p), nil
}

// keepEnds keeps about limit bytes of text, from its start and its end, and says how much is gone.
func keepEnds(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := strings.ToValidUTF8(text[:limit/2], ""), strings.ToValidUTF8(text[len(text)-limit/2:], "")
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-len(head)-len(tail), tail)
}
