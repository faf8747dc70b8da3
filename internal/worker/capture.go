package worker

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// slowWrite is how long passing output on may take before it counts as blocked.
const slowWrite = 10 * time.Millisecond

// capture reads the pipe that is a worker's standard output and error.
//
// To learn where an item's output ends, jlci writes a marker into the same pipe once the worker says
// that it is done. That needs nothing of the worker, so it works after a crash. Nor does it wait
// for the pipe to close, which never happens while a leaked child has it open.
//
// A script's worker writes markers of its own around each test set, since it does not wait for jlci there.
type capture struct {
	// input is the end that the worker writes to.
	input  *os.File
	output *os.File
	// marker is followed by one byte, byJLCI or byWorker.
	marker           []byte
	hasWorkerMarkers bool
	// overtaken counts the worker's markers that take has passed before takeMarked was called for them.
	overtaken int
	// liveWriters tells the reading goroutine where to copy the output that follows the next marker.
	liveWriters chan io.Writer
	taken       chan segment
	ended       chan struct{}
	// writingSince is when the output that is being passed on was read, or nil.
	writingSince atomic.Pointer[time.Time]
}

const (
	byJLCI   = "j"
	byWorker = "w"
)

// segment is the output before a marker.
type segment struct {
	text     string
	byWorker bool
}

func newCapture(transcript *Transcript) (*capture, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{
		input: input, output: output,
		marker:      []byte("\x00" + rand.Text()),
		liveWriters: make(chan io.Writer, 1), taken: make(chan segment, 1), ended: make(chan struct{}),
	}
	go c.read(transcript)
	return c, nil
}

// take returns the output since the last call. If live is not nil, it receives the output until the next call.
func (c *capture) take(live io.Writer) string {
	mark := func() { _, _ = c.input.WriteString(string(c.marker) + byJLCI) }
	if c.hasWorkerMarkers {
		// The pipe may be full behind a marker that has not been taken.
		go mark()
	} else {
		mark()
	}
	var text string
	for {
		next := c.next(live)
		if text += next.text; !next.byWorker {
			return text
		}
		c.overtaken++
	}
}

// workerMarker is for the worker to write.
func (c *capture) workerMarker() string {
	c.hasWorkerMarkers = true
	return string(c.marker) + byWorker
}

// takeMarked is take for the output up to a marker that the worker has written.
func (c *capture) takeMarked(live io.Writer) string {
	if c.overtaken > 0 {
		c.overtaken--
		return ""
	}
	return c.next(live).text
}

func (c *capture) next(live io.Writer) segment {
	select {
	case c.liveWriters <- live:
	case <-c.ended:
	}
	select {
	case taken := <-c.taken:
		return taken
	case <-c.ended:
		return segment{}
	}
}

// blocked reports whether output is waiting for a reader, such as a full pipe under --stream.
func (c *capture) blocked() bool {
	since := c.writingSince.Load()
	return since != nil && time.Since(*since) > slowWrite
}

func (c *capture) close() {
	c.input.Close()
	c.output.Close()
}

func (c *capture) read(transcript *Transcript) {
	defer close(c.ended)
	buffer := make([]byte, 64<<10)
	kept := 0
	for {
		c.writingSince.Store(nil)
		count, err := c.output.Read(buffer[kept:])
		if err != nil {
			return
		}
		now := time.Now()
		c.writingSince.Store(&now)
		text := buffer[:kept+count]
		for {
			before, after, found := bytes.Cut(text, c.marker)
			if !found || len(after) == 0 {
				break
			}
			_, _ = transcript.Write(before)
			output := transcript.Take()
			// A marker that nobody takes must not stop a timeout's clock.
			c.writingSince.Store(nil)
			if live := <-c.liveWriters; live != nil {
				transcript.copyTo(live)
			}
			c.writingSince.Store(&now)
			c.taken <- segment{output, after[0] == byWorker[0]}
			text = after[1:]
		}
		// Text that could be the start of a marker is kept for the next read.
		complete := len(text)
		if start := bytes.LastIndexByte(text, c.marker[0]); start >= 0 && bytes.HasPrefix(c.marker, text[start:]) {
			complete = start
		}
		_, _ = transcript.Write(text[:complete])
		kept = copy(buffer, text[complete:])
	}
}
