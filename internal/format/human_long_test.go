package format

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jlci/jlci/internal/event"
)

func TestCutMiddleKeepsBothEndsWithinTheLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var text strings.Builder
		longest := []int{1, 40, 30_000}[random.IntN(3)]
		for extra := random.IntN(3); extra >= 0; {
			text.WriteString(strings.Repeat("é", random.IntN(longest)) + "x" + "\n"[:random.IntN(2)])
			if event.IsLong(text.String()) {
				extra--
			}
		}
		start, middle, end := cutMiddle(text.String())
		if start == "" || middle == "" || end == "" || event.IsLong(start+end) || !utf8.ValidString(start+end) ||
			!strings.HasPrefix(text.String(), start) || !strings.HasSuffix(text.String(), end) {
			t.Fatalf("%d bytes were cut into %d, %d and %d", text.Len(), len(start), len(middle), len(end))
		}
	}
}
