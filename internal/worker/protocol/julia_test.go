package protocol

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/testjulia"
)

// declarations has a line for each message, record and field, in the form that testdata/echo.jl prints.
func declarations() []string {
	lines := map[string]bool{}
	for direction, messages := range map[string][]any{"request": Requests, "response": Responses} {
		for _, message := range messages {
			lines[direction+" "+declare(reflect.TypeOf(message), lines)] = true
		}
	}
	return slices.Sorted(maps.Keys(lines))
}

// declare returns the Julia name of a type, and adds the lines of the records in it.
func declare(goType reflect.Type, lines map[string]bool) string {
	switch goType.Kind() {
	case reflect.Pointer:
		return "optional " + declare(goType.Elem(), lines)
	case reflect.Slice:
		return "list of " + declare(goType.Elem(), lines)
	case reflect.Struct:
		lines["record "+goType.Name()] = true
		for i, name := range fieldNames(goType) {
			lines[fmt.Sprintf("field %s.%s: %s", goType.Name(), name, declare(goType.Field(i).Type, lines))] = true
		}
		return goType.Name()
	}
	// Int is Int64 on the Julias that the tests use.
	return map[string]string{"string": "String", "bool": "Bool", "int": "Int64", "int64": "Int64", "uint64": "UInt64"}[goType.String()]
}

func TestJuliaAgrees(t *testing.T) {
	messages := randomMessages(3, 10)
	const half = 128 << 10
	head, tail := strings.Repeat("h", half), strings.Repeat("t", half)
	// Julia reads a string of any length, and sends only the ends of a long one.
	long := []any{Warning{Text: head + tail}, Warning{Text: head + strings.Repeat("m", maxMessageBytes) + tail}}
	echoed := slices.Concat(messages, []any{long[0], Warning{Text: head + "\n…\n" + tail}, Warning{Text: "a", File: "b", Line: 3}})
	files := map[string]string{"messages": string(encodeAll(slices.Concat(messages, long))) + reordered}
	for i, test := range rejected {
		files[fmt.Sprint("malformed/", i)] = test.encoded
	}

	for _, version := range testjulia.Versions {
		t.Run(version, func(t *testing.T) {
			dir := t.TempDir()
			testjulia.WriteFiles(t, dir, files)
			cmd := exec.Command(testjulia.Path(t, version), "--startup-file=no", "-O0", filepath.Join("testdata", "echo.jl"), dir)
			cmd.Env = testjulia.Env(t.TempDir())
			var stderr strings.Builder
			cmd.Stderr = &stderr
			output, err := cmd.Output()
			if err != nil {
				t.Fatalf("%v\n%s", err, &stderr)
			}
			lines := slices.Sorted(strings.SplitSeq(strings.TrimSpace(string(output)), "\n"))
			if diff := cmp.Diff(declarations(), lines); diff != "" {
				t.Errorf("-Go +Julia:\n%s", diff)
			}
			stream, err := os.ReadFile(filepath.Join(dir, "echoed"))
			if err != nil {
				t.Fatal(err)
			}
			expectMessages(t, stream, echoed)
		})
	}
}
