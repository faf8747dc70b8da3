package ingest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/jlci/jlci/internal/result"
)

var (
	errIsSARIF = errors.New("it is SARIF, not results JSON")
	errJSONCut = errors.New("it is cut short: the JSON ends before it is complete")
)

func parseResults(text []byte) (*result.Result, error) {
	// Growing the list of items step by step would be a third of all that a large report allocates.
	// Each item has the key "profiles". Counting `files"` is quicker than a pattern that starts with a quote, of which JSON is full.
	parsed := result.Result{Items: make([]result.Item, 0, bytes.Count(text, []byte(`files"`)))}
	err := json.Unmarshal(text, &parsed)
	if err == nil && len(parsed.Items) == 0 {
		// The list that was made above would hide that the file has none.
		parsed = result.Result{}
		err = json.Unmarshal(text, &parsed)
	}
	if err == nil && parsed.Items != nil {
		return &parsed, nil
	}
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		if bytes.Contains(text[:min(len(text), 200)], []byte(`"run_started"`)) {
			return nil, errors.New("it is an event log; `jlci replay --format results` makes results JSON of it")
		}
		return nil, explainJSON(text, err)
	}
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(text, &keys) // What is not an object has no keys.
	switch {
	case keys["testitems"] != nil && err != nil:
		return nil, explainJSON(text, err)
	case keys["testitems"] != nil || keys["definition_errors"] != nil || keys["process_outputs"] != nil:
		return nil, errors.New(`it has no list of "testitems"`)
	case keys["runs"] != nil && (bytes.HasPrefix(keys["version"], []byte(`"2.`)) || bytes.Contains(keys["$schema"], []byte("sarif"))):
		return nil, errIsSARIF
	}
	return nil, notAnInputError(`it is JSON without "testitems", so not a results file`)
}

// dropIndentation shortens JSON in place, keeping its lines. A third of a results file is indentation,
// which encoding/json would step through twice. This is safe because no JSON string contains a line break.
func dropIndentation(text []byte) []byte {
	kept := text[:0]
	for line := range bytes.Lines(text) {
		kept = append(kept, bytes.TrimLeft(line, " ")...)
	}
	return kept
}

// explainJSON rewrites an error of json.Unmarshal to give its line, and to name no Go type.
func explainJSON(text []byte, err error) error {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax):
		// Only json.Decoder tells a file that was cut short from one with a syntax error.
		var skipped struct{}
		if errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(&skipped), io.ErrUnexpectedEOF) {
			return errJSONCut
		}
		return fmt.Errorf("it is not valid JSON: line %d: %w", lineAt(text, syntax.Offset), err)
	case errors.As(err, &mismatch):
		return fmt.Errorf("line %d: %q holds a JSON %s where %s belongs",
			lineAt(text, mismatch.Offset), mismatch.Field, mismatch.Value, jsonType(mismatch.Type.Kind()))
	}
	return err
}

func jsonType(kind reflect.Kind) string {
	switch kind {
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	}
	return "a whole number"
}

func lineAt(text []byte, offset int64) int {
	return 1 + bytes.Count(text[:max(offset-1, 0)], []byte("\n"))
}
