package worker

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// A message is a count of fields on a line, then each field as its length on a line and its bytes.
// channel.jl is the other end.
const (
	greeting        = "jlci-worker\n"
	maxFields       = 64
	maxMessageBytes = 4 << 20
)

var errMalformed = errors.New("malformed control message")

func encode(fields []string) []byte {
	message := fmt.Appendf(nil, "%d\n", len(fields))
	for _, field := range fields {
		message = append(fmt.Appendf(message, "%d\n", len(field)), field...)
	}
	return message
}

// skipToGreeting copies to noise whatever a launcher prints before the worker takes over the pipe.
func skipToGreeting(r *bufio.Reader, noise io.Writer) error {
	for {
		line, err := r.ReadSlice('\n')
		if string(line) == greeting {
			return nil
		}
		if len(bytes.TrimSpace(line)) > 0 {
			_, _ = noise.Write(line)
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func decode(r *bufio.Reader) ([]string, error) {
	count, err := readNumber(r, maxFields)
	if err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errMalformed
	}
	fields := make([]string, count)
	room := maxMessageBytes
	for i := range fields {
		size, err := readNumber(r, room)
		if err != nil {
			return nil, err
		}
		room -= size
		field := make([]byte, size)
		if _, err := io.ReadFull(r, field); err != nil {
			return nil, err
		}
		fields[i] = string(field)
	}
	return fields, nil
}

func readNumber(r *bufio.Reader, limit int) (int, error) {
	line, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return 0, errMalformed
	}
	if err != nil {
		return 0, err
	}
	number, err := strconv.Atoi(string(line[:len(line)-1]))
	if err != nil || number < 0 || number > limit {
		return 0, errMalformed
	}
	return number, nil
}
