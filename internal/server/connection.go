package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/creachadair/jrpc2"

	"github.com/jlci/jlci/internal/awake"
)

// The library's framing reads a frame of any size, ends at the first wrong header, and waits for ever on a client that does not read.

const (
	maxFrameBytes = 64 << 20
	// shutdownGrace is left for the last frames when jlci is told to end.
	shutdownGrace = 2 * time.Second
)

var (
	errClientGone = errors.New("the client has closed stdout")
	// lengthHeader may follow the rest of a frame whose length was wrong.
	lengthHeader = regexp.MustCompile(`(?i)content-length:\s*(\d{1,18})$`)
	otherHeader  = regexp.MustCompile(`^[\w-]+:`)
	// shutdownFrame stands for the end of stdin, so that the requests before it are taken first.
	shutdownFrame = []byte(`{"jsonrpc":"2.0","method":"shutdown"}`)
)

// connection carries frames with a Content-Length header. It is a channel.Channel of the library's.
type connection struct {
	// alive ends when jlci is told to end, or no more can be written.
	alive context.Context
	// writable ends a moment later in the first case.
	writable     context.Context
	fail         func(error)
	writeTimeout time.Duration

	frames      chan []byte
	reading     context.Context
	stopReading context.CancelFunc

	writeLock sync.Mutex
	out       io.Writer
}

func newConnection(ctx context.Context, in io.Reader, out io.Writer, writeTimeout time.Duration) *connection {
	alive, end := context.WithCancelCause(ctx)
	writable, endWriting := context.WithCancelCause(context.Background())
	context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, func() { endWriting(context.Cause(ctx)) }) })
	c := &connection{
		alive: alive, writable: writable, fail: func(err error) { endWriting(err); end(err) }, writeTimeout: writeTimeout, frames: make(chan []byte), out: out,
	}
	c.reading, c.stopReading = context.WithCancel(context.Background())
	go c.readFrames(bufio.NewReader(in))
	return c
}

func (c *connection) readFrames(in *bufio.Reader) {
	for hasEnded := false; !hasEnded; {
		frame, err := c.readFrame(in)
		if hasEnded = err != nil; hasEnded {
			frame = shutdownFrame
		}
		select {
		case c.frames <- frame:
		case <-c.reading.Done():
			return
		}
	}
}

// readFrame answers whatever it passes over with an error.
func (c *connection) readFrame(in *bufio.Reader) ([]byte, error) {
	complain := sync.OnceFunc(func() {
		c.sendError(jrpc2.ParseError, "expected the header Content-Length, with the number of bytes in the message, and then an empty line")
	})
	for length := int64(-1); ; {
		line, err := in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		switch match := lengthHeader.FindSubmatch(line); {
		case match != nil:
			if length, _ = strconv.ParseInt(string(match[1]), 10, 64); len(match[0]) < len(line) {
				complain()
			}
		case otherHeader.Match(line) && !bytes.HasPrefix(bytes.ToLower(line), []byte("content-length:")):
		case len(line) > 0:
			length = -1
			complain()
		case length > maxFrameBytes:
			c.sendError(jrpc2.InvalidRequest, fmt.Sprintf("a message of %d bytes is over the limit of %d MiB", length, maxFrameBytes>>20))
			if _, err := io.CopyN(io.Discard, in, length); err != nil {
				return nil, err
			}
			length = -1
		case length >= 0:
			frame := make([]byte, length)
			_, err := io.ReadFull(in, frame)
			return bytes.TrimPrefix(frame, []byte("\uFEFF")), err
		}
	}
}

// sendError is for a message whose id is not known.
func (c *connection) sendError(code jrpc2.Code, text string) {
	message, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": nil, "error": jrpc2.Error{Code: code, Message: text}})
	_ = c.Send(message)
}

func (c *connection) Recv() ([]byte, error) {
	select {
	case frame := <-c.frames:
		return frame, nil
	case <-c.reading.Done():
		return nil, io.EOF
	}
}

// Send waits for the client, and so does a test that prints. That is what bounds the memory.
func (c *connection) Send(message []byte) error {
	c.writeLock.Lock()
	defer c.writeLock.Unlock()
	if c.writable.Err() != nil {
		return context.Cause(c.writable)
	}
	ctx, cancel := awake.WithTimeout(c.writable, c.writeTimeout, fmt.Errorf("the client has read nothing for %v", c.writeTimeout))
	defer cancel()
	written := make(chan error, 1)
	go func() {
		_, err := c.out.Write(append(fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(message)), message...))
		written <- err
	}()
	select {
	case err := <-written:
		if err != nil {
			c.fail(errClientGone)
		}
	case <-ctx.Done():
		c.fail(context.Cause(ctx))
	}
	return context.Cause(c.writable)
}

// Close leaves the streams open, since the library may have answers left to send.
func (c *connection) Close() error {
	return nil
}
