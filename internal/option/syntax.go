package option

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Seconds is a time limit that is written in seconds. Zero means no limit.
type Seconds time.Duration

// UnmarshalText also takes none, and nothing, for zero.
func (s *Seconds) UnmarshalText(text []byte) error {
	value := strings.ToLower(strings.TrimSpace(string(text)))
	if value == "none" {
		value = "0"
	}
	number, err := strconv.ParseFloat(cmp.Or(value, "0"), 64)
	if err != nil || !(number >= 0) || number > math.MaxInt32 {
		return errors.New("expected seconds, or 0 or none for no limit, but got " + strconv.Quote(string(text)))
	}
	*s = Seconds(math.Ceil(number * float64(time.Second)))
	return nil
}

func (s Seconds) String() string {
	return strconv.FormatFloat(time.Duration(s).Seconds(), 'f', -1, 64)
}

// maxShards is far above the 256 jobs that a GitHub matrix can have.
const maxShards = 10000

// ParseShard reads K/N. index counts from 1.
func ParseShard(text string) (index, count int, ok bool) {
	k, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(k))
	count, countErr := strconv.Atoi(strings.TrimSpace(n))
	return index, count, indexErr == nil && countErr == nil && index >= 1 && index <= count && count <= maxShards
}

// ParseVariables reads a JSON object of environment variables; nil removes one.
// Its errors quote no value, since one may be a secret.
func ParseVariables(text string) (map[string]*string, error) {
	variables, err := ParseScalars(text)
	for name, value := range variables {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return nil, fmt.Errorf("%q cannot be the name of a variable", name)
		}
		if value != nil && strings.Contains(*value, "\x00") {
			return nil, fmt.Errorf("the value of %s cannot hold a NUL character", name)
		}
	}
	return variables, err
}

// ParseScalars reads a flat JSON object, or nothing. Numbers and booleans keep their spelling, and null is nil.
func ParseScalars(text string) (map[string]*string, error) {
	values := map[string]*string{}
	if strings.TrimSpace(text) == "" {
		return values, nil
	}
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &object) != nil {
		return nil, errors.New(`expected a JSON object such as {"NAME": "value"}`)
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		raw := object[name]
		var value *string
		if json.Unmarshal(raw, &value) != nil {
			if raw[0] == '{' || raw[0] == '[' {
				return nil, fmt.Errorf("the value of %s must be a string, number, boolean or null", name)
			}
			spelling := string(raw)
			value = &spelling
		}
		values[name] = value
	}
	return values, nil
}

// SplitList reads values with commas or newlines between them, and drops the blank ones.
func SplitList(text string) []string {
	var values []string
	for value := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == '\n' }) {
		if value = strings.TrimSpace(value); value != "" {
			values = append(values, value)
		}
	}
	return values
}
