package protocol

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"sync"
)

// A chunk is a length in decimal, a newline, and that many bytes. Everything else is made of chunks:
//
//	message   one chunk, which holds two: the name of its type, and its record
//	record    two chunks for each field: its name and its value
//	list      one chunk for each element
//	string    its bytes, whatever they are
//	integer   decimal digits; nothing for an optional integer that is absent
//	boolean   true or false
const (
	greeting = "jlci-worker\n"
	// maxMessageBytes bounds what jlci reads. The worker shortens each string that it sends, to stay within it.
	maxMessageBytes = 4 << 20
)

// ErrMalformed is wrapped by the error for bytes that are not a declared message.
var ErrMalformed = errors.New("malformed control message")

// Encode returns the bytes of a message, which must be of a type in Requests or Responses.
func Encode(message any) []byte {
	value := reflect.ValueOf(message)
	name := value.Type().Name()
	if typeNamed(name, Requests) != value.Type() && typeNamed(name, Responses) != value.Type() {
		panic(fmt.Sprintf("protocol: %T is not a declared message", message))
	}
	return encodeMessage(value)
}

func encodeMessage(value reflect.Value) []byte {
	return appendChunk(nil, appendChunk(appendChunk(nil, value.Type().Name()), encodeValue(value)))
}

func encodeValue(value reflect.Value) (encoded []byte) {
	switch value.Kind() {
	case reflect.String:
		return []byte(value.String())
	case reflect.Bool:
		return strconv.AppendBool(nil, value.Bool())
	case reflect.Int, reflect.Int64:
		return strconv.AppendInt(nil, value.Int(), 10)
	case reflect.Uint64:
		return strconv.AppendUint(nil, value.Uint(), 10)
	case reflect.Pointer:
		if !value.IsNil() {
			return encodeValue(value.Elem())
		}
	case reflect.Slice:
		for i := range value.Len() {
			encoded = appendChunk(encoded, encodeValue(value.Index(i)))
		}
	default:
		for i, name := range fieldNames(value.Type()) {
			encoded = appendChunk(appendChunk(encoded, name), encodeValue(value.Field(i)))
		}
	}
	return encoded
}

func appendChunk[T string | []byte](to []byte, content T) []byte {
	return append(append(strconv.AppendInt(to, int64(len(content)), 10), '\n'), content...)
}

// SkipToGreeting reads up to a worker's first message. What a launcher has printed before that goes to output.
func SkipToGreeting(r *bufio.Reader, output io.Writer) error {
	for {
		line, err := r.ReadSlice('\n')
		if string(line) == greeting {
			return nil
		}
		if len(bytes.TrimSpace(line)) > 0 {
			_, _ = output.Write(line)
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// Read returns the next message, which is of one of the types in allowed. Its error is the reader's, or wraps ErrMalformed.
func Read(r *bufio.Reader, allowed []any) (any, error) {
	line, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return nil, fmt.Errorf("%w: it does not start with a length", ErrMalformed)
	}
	if err != nil {
		return nil, err
	}
	size, err := parseLength(line[:len(line)-1], maxMessageBytes)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	content := make([]byte, size)
	if _, err := io.ReadFull(r, content); err != nil {
		return nil, err
	}
	message, err := decodeMessage(content, allowed)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return message, nil
}

func decodeMessage(content []byte, allowed []any) (any, error) {
	chunks, err := splitChunks(content)
	if err != nil {
		return nil, err
	}
	if len(chunks) != 2 {
		return nil, errors.New("it is not a name and a record")
	}
	name, record := string(chunks[0]), chunks[1]
	messageType := typeNamed(name, allowed)
	if messageType == nil {
		return nil, fmt.Errorf("unknown message %.40q", name)
	}
	message := reflect.New(messageType).Elem()
	if err := decodeRecord(record, message); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return message.Interface(), nil
}

func decodeValue(encoded []byte, into reflect.Value) error {
	switch into.Kind() {
	case reflect.String:
		into.SetString(string(encoded))
	case reflect.Bool:
		into.SetBool(string(encoded) == "true")
		if !into.Bool() && string(encoded) != "false" {
			return fmt.Errorf("%.40q is not a boolean", encoded)
		}
	case reflect.Int, reflect.Int64:
		number, err := strconv.ParseInt(string(encoded), 10, into.Type().Bits())
		if err != nil {
			return fmt.Errorf("%.40q is not an integer", encoded)
		}
		into.SetInt(number)
	case reflect.Uint64:
		number, err := strconv.ParseUint(string(encoded), 10, 64)
		if err != nil {
			return fmt.Errorf("%.40q is not an unsigned integer", encoded)
		}
		into.SetUint(number)
	case reflect.Pointer:
		if len(encoded) > 0 {
			into.Set(reflect.New(into.Type().Elem()))
			return decodeValue(encoded, into.Elem())
		}
	case reflect.Slice:
		return decodeList(encoded, into)
	default:
		return decodeRecord(encoded, into)
	}
	return nil
}

func decodeList(encoded []byte, into reflect.Value) error {
	elements, err := splitChunks(encoded)
	if err != nil {
		return err
	}
	into.Grow(len(elements))
	into.SetLen(len(elements))
	for i, element := range elements {
		if err := decodeValue(element, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeRecord(encoded []byte, into reflect.Value) error {
	chunks, err := splitChunks(encoded)
	if err != nil {
		return err
	}
	if len(chunks)%2 != 0 {
		return errors.New("a field has no value")
	}
	names := fieldNames(into.Type())
	found := make([]bool, len(names))
	for pair := range slices.Chunk(chunks, 2) {
		name, value := string(pair[0]), pair[1]
		i := slices.Index(names, name)
		if i < 0 {
			return fmt.Errorf("unknown field %.40q", name)
		}
		if found[i] {
			return fmt.Errorf("repeated field %q", name)
		}
		found[i] = true
		if err := decodeValue(value, into.Field(i)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if i := slices.Index(found, false); i >= 0 {
		return fmt.Errorf("missing field %q", names[i])
	}
	return nil
}

func splitChunks(encoded []byte) ([][]byte, error) {
	var chunks [][]byte
	for len(encoded) > 0 {
		length, rest, found := bytes.Cut(encoded, []byte("\n"))
		if !found {
			return nil, errors.New("a chunk has no length")
		}
		size, err := parseLength(length, len(rest))
		if err != nil {
			return nil, err
		}
		chunks, encoded = append(chunks, rest[:size]), rest[size:]
	}
	return chunks, nil
}

func parseLength(text []byte, limit int) (int, error) {
	length, err := strconv.Atoi(string(text))
	if err != nil || length < 0 || length > limit {
		return 0, fmt.Errorf("%.40q is not a length from 0 to %d", text, limit)
	}
	return length, nil
}

func typeNamed(name string, messages []any) reflect.Type {
	for _, message := range messages {
		if messageType := reflect.TypeOf(message); messageType.Name() == name {
			return messageType
		}
	}
	return nil
}

// knownFieldNames has the result of fieldNames for each type, so that tags are read once.
var knownFieldNames sync.Map

func fieldNames(record reflect.Type) []string {
	if names, known := knownFieldNames.Load(record); known {
		return names.([]string)
	}
	names := make([]string, record.NumField())
	for i := range names {
		names[i] = record.Field(i).Tag.Get("field")
	}
	knownFieldNames.Store(record, names)
	return names
}
