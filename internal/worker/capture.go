package worker

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// slowWrite is the time after which passing output on counts as waiting for its reader.
const slowWrite = 10 * time.Millisecond

// capture reads the pipe that is a worker's standard output and error.
//
// To learn where an item's output ends, jlci writes a marker into the same pipe once the worker says
// that it is done. That needs nothing of the worker, so it holds after a crash, and it does not wait
// for the end of the pipe, which a leaked child can put off for ever.
type capture struct {
	// input is the end that the worker writes to.
	input  *os.File
	output *os.File
	marker []byte
	// echoes passes the reader what to do with live output after the next marker.
	echoes chan io.Writer
	cuts   chan string
	ended  chan struct{}
	// writingSince is when the output that is being passed on was read, or nil.
	writingSince atomic.Pointer[time.Time]
}

func newCapture(transcript *Transcript) (*capture, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{
		input: input, output: output,
		marker: []byte("\x00" + rand.Text()),
		echoes: make(chan io.Writer, 1), cuts: make(chan string, 1), ended: make(chan struct{}),
	}
	go c.read(transcript)
	return c, nil
}

// cut returns the output since the last cut. If live is not nil, it receives the output up to the next.
func (c *capture) cut(live io.Writer) string {
	if _, err := c.input.Write(c.marker); err != nil {
		return ""
	}
	c.echoes <- live
	select {
	case text := <-c.cuts:
		return text
	case <-c.ended:
		return ""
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
	held := 0
	for {
		c.writingSince.Store(nil)
		count, err := c.output.Read(buffer[held:])
		if err != nil {
			return
		}
		now := time.Now()
		c.writingSince.Store(&now)
		text := buffer[:held+count]
		for {
			before, after, found := bytes.Cut(text, c.marker)
			if !found {
				break
			}
			_, _ = transcript.Write(before)
			taken := transcript.Take()
			if live := <-c.echoes; live != nil {
				transcript.echoTo(live)
			}
			c.cuts <- taken
			text = after
		}
		certain := len(text)
		if start := bytes.LastIndexByte(text, c.marker[0]); start >= 0 && bytes.HasPrefix(c.marker, text[start:]) {
			certain = start
		}
		_, _ = transcript.Write(text[:certain])
		held = copy(buffer, text[certain:])
	}
}
