package protocol

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var allMessages = slices.Concat(Requests, Responses)

// randomMessages has count messages of each type.
func randomMessages(seed uint64, count int) []any {
	random := rand.New(rand.NewPCG(seed, 0))
	var messages []any
	for _, message := range slices.Repeat(allMessages, count) {
		value := reflect.New(reflect.TypeOf(message)).Elem()
		fill(random, value)
		messages = append(messages, value.Interface())
	}
	return messages
}

func fill(random *rand.Rand, value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		pieces := []string{"\n", "\r\n", "\x00", "\xff", "\xc3", "é", "0", "3\n", "true", " ", greeting, string([]byte{byte(random.Uint32())})}
		for range random.IntN(6) {
			value.SetString(value.String() + pieces[random.IntN(len(pieces))])
		}
	case reflect.Bool:
		value.SetBool(random.IntN(2) == 0)
	case reflect.Int:
		value.SetInt(int64(int32(random.Uint32()) >> random.IntN(32)))
	case reflect.Int64:
		value.SetInt([]int64{0, math.MinInt64, math.MaxInt64, random.Int64()}[random.IntN(4)])
	case reflect.Uint64:
		value.SetUint(random.Uint64() >> random.IntN(2))
	case reflect.Pointer:
		if random.IntN(2) == 0 {
			value.Set(reflect.New(value.Type().Elem()))
			fill(random, value.Elem())
		}
	case reflect.Slice:
		for i := range random.IntN(4) {
			value.Set(reflect.Append(value, reflect.Zero(value.Type().Elem())))
			fill(random, value.Index(i))
		}
	default:
		for i := range value.NumField() {
			fill(random, value.Field(i))
		}
	}
}

func encodeAll(messages []any) []byte {
	var stream []byte
	for _, message := range messages {
		stream = append(stream, Encode(message)...)
	}
	return stream
}

// expectMessages checks that stream has exactly the messages in want.
func expectMessages(t *testing.T, stream []byte, want []any) {
	t.Helper()
	reader := bufio.NewReader(bytes.NewReader(stream))
	for i, message := range want {
		got, err := Read(reader, allMessages)
		if diff := cmp.Diff(message, got); diff != "" || err != nil {
			t.Fatalf("message %d: %v\n%s", i, err, diff)
		}
	}
	if got, err := Read(reader, allMessages); !errors.Is(err, io.EOF) {
		t.Errorf("after the last message: %v, %v", got, err)
	}
}

func readOne(encoded string) (any, error) {
	return Read(bufio.NewReader(strings.NewReader(encoded)), allMessages)
}

func chunks(contents ...string) string {
	var text string
	for _, content := range contents {
		text += fmt.Sprintf("%d\n%s", len(content), content)
	}
	return text
}

// rawMessage encodes a message from its name, and the names and values of its fields.
func rawMessage(name string, fields ...string) string {
	return chunks(chunks(name, chunks(fields...)))
}

// reordered is Warning{"a", "b", 3}, with its fields in another order than the declared one.
var reordered = rawMessage("Warning", "line", "3", "text", "a", "file", "b")

// rejected are messages that both sides must refuse, with what Go's error says.
var rejected = []struct{ encoded, reason string }{
	{rawMessage("Novel"), `unknown message "Novel"`},
	{rawMessage("Code", "file", "", "line", "1", "text", ""), `unknown message "Code"`},
	{rawMessage("Idle", "can_print", "true", "novel", ""), `unknown field "novel"`},
	{rawMessage("Started", "novel", ""), `unknown field "novel"`},
	{rawMessage("Idle"), `missing field "can_print"`},
	{rawMessage("Idle", "can_print", "true", "can_print", "true"), `repeated field "can_print"`},
	{rawMessage("Idle", "can_print"), "a field has no value"},
	{rawMessage("Idle", "can_print", "yes"), "not a boolean"},
	{rawMessage("Warning", "text", "", "file", "", "line", ""), "not an integer"},
	{rawMessage("Warning", "text", "", "file", "", "line", "99999999999999999999"), "not an integer"},
	{rawMessage("Memory", "free_bytes", "-1", "total_bytes", "1"), "not an unsigned integer"},
	{rawMessage("Finished", "outcome", chunks("status", "passed")), `outcome: missing field "unsent_failures"`},
	{rawMessage("Activate", "load_path", "9\nshort"), `load_path: "9" is not a length`},
	{chunks(chunks("Started")), "not a name and a record"},
	{chunks(chunks("Started", "", "")), "not a name and a record"},
	{chunks("Started"), "no length"},
	{chunks("9\nStarted"), "not a length"},
	{chunks(""), "not a name and a record"},
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			messages := randomMessages(seed, 20)
			expectMessages(t, encodeAll(messages), messages)
		})
	}
}

func TestFieldsMayComeInAnyOrder(t *testing.T) {
	expectMessages(t, []byte(reordered), []any{Warning{Text: "a", File: "b", Line: 3}})
}

func TestMalformedMessages(t *testing.T) {
	for _, test := range rejected {
		if got, err := readOne(test.encoded); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), test.reason) {
			t.Errorf("%q: %v, %v", test.encoded, got, err)
		}
	}
	for _, encoded := range []string{"\n", "x\n", "-1\n", fmt.Sprintln(maxMessageBytes + 1), strings.Repeat("1", 5000)} {
		if got, err := readOne(encoded); !errors.Is(err, ErrMalformed) {
			t.Errorf("%.20q: %v, %v", encoded, got, err)
		}
	}
	if got, err := Read(bufio.NewReader(bytes.NewReader(Encode(MeasureMemory{}))), Responses); !errors.Is(err, ErrMalformed) {
		t.Errorf("a request among the responses: %v, %v", got, err)
	}
}

// A worker can die in the middle of a message. That is the end of the stream, and not a malformed message.
func TestTruncatedMessage(t *testing.T) {
	for _, message := range randomMessages(1, 1) {
		encoded := string(Encode(message))
		for size := range len(encoded) {
			if got, err := readOne(encoded[:size]); !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%q: %v, %v", encoded[:size], got, err)
			}
		}
	}
}

func TestDamagedMessageIsRejectedOrKeepsItsType(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, message := range randomMessages(2, 200) {
		encoded := Encode(message)
		encoded[random.IntN(len(encoded))] = "0123456789\n-x\xff"[random.IntN(14)]
		if got, err := readOne(string(encoded)); err == nil && reflect.TypeOf(got) != reflect.TypeOf(message) {
			t.Fatalf("%q: %T was read as %T", encoded, message, got)
		}
	}
}

func TestSkipToGreeting(t *testing.T) {
	before := "installing\n" + strings.Repeat("x", 10_000) + "\n"
	reader := bufio.NewReader(strings.NewReader(before + "\n" + greeting + string(Encode(Started{}))))
	var output strings.Builder
	if err := SkipToGreeting(reader, &output); err != nil || output.String() != before {
		t.Errorf("%v; the output has %d bytes", err, output.Len())
	}
	if got, err := Read(reader, Responses); got != (Started{}) {
		t.Errorf("%v, %v", got, err)
	}
}
