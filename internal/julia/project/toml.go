package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// DecodeTOML is toml.Decode within the limits of CheckNesting. A syntax error is a toml.ParseError.
func DecodeTOML(text string) (values map[string]any, err error) {
	if err := CheckNesting(text); err != nil {
		return nil, err
	}
	_, err = toml.Decode(text, &values)
	return values, err
}

// table reads the values of one TOML table, and keeps the first error of the whole file.
type table struct {
	project    *Project
	path       toml.Key
	values     map[string]any
	firstError *error
}

func (t table) keys() []string {
	return slices.Sorted(maps.Keys(t.values))
}

func (t table) table(key string) table {
	values := typed[map[string]any](t, key, "a table")
	return table{t.project, append(slices.Clone(t.path), key), values, t.firstError}
}

func (t table) text(key string) string {
	return typed[string](t, key, "a string in quotes")
}

func (t table) stringMap() map[string]string {
	stringMap := make(map[string]string, len(t.values))
	for _, key := range t.keys() {
		stringMap[key] = t.text(key)
	}
	return stringMap
}

func (t table) list(key string) []string {
	var list []string
	for _, value := range typed[[]any](t, key, "a list of strings") {
		text, ok := value.(string)
		if !ok {
			t.reject(key, "a list of strings")
		}
		list = append(list, text)
	}
	return list
}

func typed[T any](t table, key, expected string) T {
	value, ok := t.values[key].(T)
	if !ok && t.values[key] != nil {
		t.reject(key, expected)
	}
	return value
}

func (t table) reject(key, expected string) {
	if *t.firstError != nil {
		return
	}
	path := append(slices.Clone(t.path), key)
	found := fmt.Sprintf("%.80s", fmt.Sprint(t.values[key]))
	switch t.values[key].(type) {
	case int64, float64:
		// As it was written, since 1.10 is the number 1.1. Inside { } the position is the key's, not the value's.
		at := PositionOf(t.project.text, path)
		if written := t.project.text[at.Start:][:at.Len]; strings.IndexAny(written, "+-0123456789") == 0 {
			found = written
		}
		found = "the number " + found
	case string:
		found = fmt.Sprintf("%q", found)
	case map[string]any:
		found = "a table"
	}
	*t.firstError = t.project.errorAt(path, fmt.Sprintf("%s is %s; expected %s", path, found, expected))
}

func (p *Project) errorAt(path toml.Key, message string) *Error {
	return &Error{p.File, PositionOf(p.text, path).Line, message}
}

// PositionOf is where a key's value is in text, or zero. The TOML library gives it only in the error of a failed decoding.
func PositionOf(text string, path toml.Key) toml.Position {
	var value toml.Primitive
	metadata, err := toml.Decode(text, &value)
	for _, key := range path {
		var children map[string]toml.Primitive
		if err != nil || metadata.PrimitiveDecode(value, &children) != nil {
			return toml.Position{}
		}
		value = children[key]
	}
	var parseError toml.ParseError
	errors.As(metadata.PrimitiveDecode(value, &undecodable{}), &parseError)
	return parseError.Position
}

type undecodable struct{}

func (*undecodable) UnmarshalTOML(any) error { return errors.ErrUnsupported }
