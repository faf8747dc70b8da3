package worker

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/secret"
)

func TestTakeReturnsExactlyWhatWasWrittenSinceTheLast(t *testing.T) {
	var log, whole bytes.Buffer
	c, err := newCapture(NewTranscript(secret.Masker{}, &log))
	if err != nil {
		t.Fatal(err)
	}
	defer c.close()
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		// Sizes around the read buffer's, and endings that look like the start of the marker.
		text := strings.Repeat("x", random.IntN(3)*(64<<10-random.IntN(30))) + string(c.marker[:random.IntN(len(c.marker))])
		whole.WriteString(text)
		if _, err := io.WriteString(c.input, text); err != nil {
			t.Fatal(err)
		}
		if got := c.take(nil); got != text {
			t.Fatalf("wrote %d bytes, and took %d", len(text), len(got))
		}
	}
	if !bytes.Equal(log.Bytes(), whole.Bytes()) {
		t.Error("the log differs from what was written")
	}
}

func TestTranscriptKeepsBothEnds(t *testing.T) {
	transcript := NewTranscript(secret.Masker{}, io.Discard)
	head, tail := strings.Repeat("h", keptBytes), strings.Repeat("t", keptBytes)
	for middle, want := range map[int]string{0: "", 1: "\n[… 1 bytes left out …]\n", 3_000_000: "\n[… 3000000 bytes left out …]\n"} {
		if _, err := io.CopyBuffer(transcript, struct{ io.Reader }{strings.NewReader(head + strings.Repeat("m", middle) + tail)}, make([]byte, 1000)); err != nil {
			t.Fatal(err)
		}
		if got := transcript.Take(); got != head+want+tail {
			t.Errorf("with %d in the middle: %q", middle, strings.Trim(got, "ht"))
		}
	}
}

func TestLiveOutputIsValidAcrossWrites(t *testing.T) {
	var live bytes.Buffer
	transcript := NewTranscript(secret.Masker{}, io.Discard)
	transcript.copyTo(&live)
	for _, b := range []byte("é\xff.\xc3") {
		_, _ = transcript.Write([]byte{b})
	}
	if transcript.Take(); live.String() != "é\uFFFD.\uFFFD" {
		t.Errorf("%q", live.String())
	}
}
