package server

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/textproto"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/session"
	"github.com/jlci/jlci/internal/testjulia"
)

// These tests start no Julia. Those that do are in cmd/jlci.

type object = map[string]any

type testingT interface {
	Helper()
	Fatalf(format string, args ...any)
}

func frame(body string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
}

func call(method string, params any) string {
	body, _ := json.Marshal(object{"jsonrpc": "2.0", "id": method, "method": method, "params": params})
	return frame(string(body))
}

func serveOn(in io.Reader, out io.Writer, writeTimeout time.Duration) error {
	ctx := context.Background()
	return serve(ctx, &command.Host{}, session.Config{Reloads: true}, newConnection(ctx, in, out, writeTimeout))
}

// answers gives the body of each frame that the server writes for input, which ends. Anything but frames is an error.
func answers(t testingT, input io.Reader) (bodies []string) {
	t.Helper()
	var out strings.Builder
	if err := serveOn(input, &out, time.Minute); err != nil {
		t.Fatalf("%v", err)
	}
	for in := bufio.NewReader(strings.NewReader(out.String())); ; {
		if _, err := in.Peek(1); err != nil {
			return bodies
		}
		header, _ := textproto.NewReader(in).ReadMIMEHeader()
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, length)
		if _, err := io.ReadFull(in, body); err != nil || !json.Valid(body) {
			t.Fatalf("this is not only frames: %q", out.String())
		}
		bodies = append(bodies, string(body))
	}
}

var probe, probeAnswer = call("terminateTestProcess", object{"testProcessId": "none"}), `{"jsonrpc":"2.0","id":"terminateTestProcess","result":null}`

// isRefused checks that the server gives one error, and goes on.
func isRefused(t *testing.T, input io.Reader, parts ...string) {
	t.Helper()
	got := answers(t, io.MultiReader(input, strings.NewReader(probe)))
	others := slices.DeleteFunc(slices.Clone(got), func(body string) bool { return body == probeAnswer })
	if len(got) != 2 || len(others) != 1 || slices.ContainsFunc(append(parts, `"error"`), func(part string) bool { return !strings.Contains(others[0], part) }) {
		t.Errorf("got %.2000q, want an error with %q and then an answer", got, parts)
	}
}

func TestABadMessageGetsAnError(t *testing.T) {
	for _, c := range [][]string{
		{frame(`{"jsonrpc":`), "-32700", `"id":null`},
		{frame(""), "-32700"},
		{frame(`[]`), "-32600"},
		{frame(`{"id":1,"method":"discover"}`), "-32600"},
		{call("discovery", object{}), "-32601", `"id":"discovery"`},
		{call("discover", object{}), "-32602", "rootUri is missing"},
		{call("discover", nil), "-32602"},
		{call("discover", []int{1}), "params must be an object"},
		{call("discover", object{"rootUri": 1}), "rootUri is a JSON number; expected a string"},
		{call("discover", object{"rootUri": "."}), "expected the file: URI"},
		{call("discover", object{"rootUri": result.FileURI(filepath.Join(t.TempDir(), "gone"))}), "that exists"},
		{`{"jsonrpc":"2.0","id":1,"method":"shutdown"}` + "\n", "-32700", "Content-Length"},
		{"Content-Length: -1\r\n\r\n", "-32700"},
		{"Content-Length: 99999999999999999999999\r\n\r\n", "-32700"},
		{"Content-Type: text\r\n\r\n{}", "-32700"},
		{strings.Repeat("x", 100_000) + "\n", "-32700"},
	} {
		isRefused(t, strings.NewReader(c[0]), c[1:]...)
	}
}

func TestFramesAsClientsWriteThem(t *testing.T) {
	_, body, _ := strings.Cut(probe, "\r\n\r\n")
	for _, form := range []string{
		"content-length:%d\n\n%s", "\uFEFFContent-Length: %d\r\n\r\n%s\r\n", "\r\nContent-Length: %d\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n%s",
	} {
		if got := answers(t, strings.NewReader(fmt.Sprintf(form, len(body), body))); !slices.Equal(got, []string{probeAnswer}) {
			t.Errorf("%q gives %q", form, got)
		}
	}
}

type spaces struct{}

func (spaces) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = ' '
	}
	return len(buffer), nil
}

func TestALongFrameIsNotKept(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	isRefused(t, io.MultiReader(strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n", maxFrameBytes+1)), io.LimitReader(spaces{}, maxFrameBytes+1)), "limit of 64 MiB")
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > maxFrameBytes/8 {
		t.Errorf("%d bytes were allocated", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestAClientThatReadsNothingEndsTheServer(t *testing.T) {
	in, requests := io.Pipe()
	_, out := io.Pipe()
	defer requests.Close()
	defer out.Close()
	go fmt.Fprint(requests, probe)
	if err := serveOn(in, out, 50*time.Millisecond); err == nil || !strings.Contains(err.Error(), "the client has read nothing") {
		t.Errorf("got %v", err)
	}
}

// soundRun has one unit, of an item that is in no package.
func soundRun() object {
	return object{
		"testRunId": "r", "maxProcessCount": 1,
		"testEnvironments": []any{object{
			"id": "e", "juliaCmd": "julia", "juliaArgs": []any{}, "juliaEnv": object{}, "mode": "Normal", "packageName": "", "packageUri": "",
		}},
		"testItems": []any{object{
			"id": "i", "uri": "untitled:1", "label": "i", "packageName": "", "packageUri": "", "useDefaultUsings": true, "testSetups": []any{},
			"line": 1, "column": 1, "code": "", "codeLine": 1, "codeColumn": 20,
		}},
		"testSetups": []any{object{"packageUri": "", "name": "S", "kind": "module", "uri": "untitled:1", "line": 1, "column": 1, "code": ""}},
		"workUnits":  []any{object{"testitemId": "i", "testEnvId": "e", "logLevel": "Info"}},
	}
}

func first(params object, list string) object {
	return params[list].([]any)[0].(object)
}

func TestEachMissingFieldIsNamed(t *testing.T) {
	for name, value := range soundRun() {
		params := soundRun()
		delete(params, name)
		isRefused(t, strings.NewReader(call("createTestRun", params)), "-32602", name+" is missing")
		if _, isList := value.([]any); !isList {
			continue
		}
		for field := range first(soundRun(), name) {
			params = soundRun()
			first(params, name)[field] = nil
			isRefused(t, strings.NewReader(call("createTestRun", params)), "-32602", name+"[0]."+field+" is missing")
		}
	}
}

func TestARunThatMakesNoSenseIsRefused(t *testing.T) {
	set := func(list, field string, value any) func(object) {
		return func(params object) { first(params, list)[field] = value }
	}
	again := func(list string, changes object) func(object) {
		return func(params object) {
			second := maps.Clone(first(params, list))
			maps.Copy(second, changes)
			params[list] = append(params[list].([]any), second)
		}
	}
	for want, change := range map[string]func(object){
		`names the item \"j\", which is not`:                           set("workUnits", "testitemId", "j"),
		`with the packageUri of its environment`:                       set("testItems", "packageUri", result.FileURI(t.TempDir())),
		`names the environment \"f\"`:                                  set("workUnits", "testEnvId", "f"),
		"a second time":                                                again("workUnits", nil),
		"of an earlier one":                                            again("testEnvironments", nil),
		"of another item":                                              again("testItems", object{"code": "1"}),
		"expected Debug, Info, Warn or Error":                          set("workUnits", "logLevel", "Loud"),
		"expected a number of seconds":                                 set("workUnits", "timeout", -1),
		"expected Normal, Coverage or Debug":                           set("testEnvironments", "mode", "Fast"),
		"expected auto, yes or no":                                     set("testEnvironments", "checkBounds", "maybe"),
		"expected module or snippet":                                   set("testSetups", "kind", "other"),
		"expected true, false or the text":                             set("testItems", "optionSkip", 1),
		"has a line over the limit":                                    set("testItems", "codeLine", 1<<30),
		"testItems.codeLine is a JSON string; expected a whole number": set("testItems", "codeLine", "1"),
		"expected a URI":                                               func(params object) { params["coverageRootUris"] = []string{"/src"} },
		"maxProcessCount is -1":                                        func(params object) { params["maxProcessCount"] = -1 },
	} {
		params := soundRun()
		change(params)
		isRefused(t, strings.NewReader(call("createTestRun", params)), "-32602", want)
	}
}

// Whatever is in a request, it is refused with no verdict, or its unit has one before the answer.
func TestAnyRunIsRefusedOrEnded(t *testing.T) {
	values := []any{nil, true, -1, 0, 1, 0.5, 1e30, "", "i", "Debug", "Coverage", "file:///", []any{}, []any{"x"}, []any{nil}, object{}, object{"": "="}}
	rapid.Check(t, func(t *rapid.T) {
		params := soundRun()
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			element := first(params, rapid.SampledFrom([]string{"testEnvironments", "testItems", "testSetups", "workUnits"}).Draw(t, "list"))
			element[rapid.SampledFrom(slices.Sorted(maps.Keys(element))).Draw(t, "field")] = rapid.SampledFrom(values).Draw(t, "value")
		}
		got := answers(t, strings.NewReader(call("createTestRun", params)))
		isEnded := len(got) == 2 && (strings.Contains(got[0], "testItemErrored") || strings.Contains(got[0], "testItemSkipped")) && strings.Contains(got[1], `"success"`)
		if !isEnded && (len(got) != 1 || !strings.Contains(got[0], "-32602")) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestDiscoverGivesWhatARunTakes(t *testing.T) {
	dir := t.TempDir()
	project := func(name string, digit int) string {
		return fmt.Sprintf("name = %q\nuuid = \"%d0000000-0000-4000-8000-000000000000\"\n", name, digit)
	}
	testjulia.WriteFiles(t, dir, map[string]string{
		"A/Project.toml": project("A", 1), "A/jlci.toml": "[jlci]\njuliaup-channel = 'lts'\ntag = ['none']\n",
		"A/test/t.jl":    "\uFEFF@testsnippet N begin n = 1 end\r\n\r\n  @testitem \"é\" setup=[N] skip=true timeout=2 begin\r\n@test n == 1\r\nend\r\n@testitem begin end",
		"B/Project.toml": project("B", 2), "B/test/runtests.jl": "\uFEFFusing Test\n@test true\n",
	})
	discover := func() (found discoverResult, text string) {
		var response struct{ Result *discoverResult }
		response.Result = &found
		text = answers(t, strings.NewReader(call("discover", object{"rootUri": result.FileURI(dir) + "/"})))[0]
		if err := json.Unmarshal([]byte(text), &response); err != nil {
			t.Fatal(err)
		}
		return found, strings.ReplaceAll(text, result.FileURI(dir), "")
	}
	found, text := discover()
	for _, want := range []string{
		`"uri":"/A/test/t.jl","label":"é","packageName":"A","packageUri":"/A","useDefaultUsings":true,"testSetups":["N"],"line":3,"column":3,`,
		`"codeLine":3,"codeColumn":52,"optionSkip":true,"optionTimeout":2}`,
		`"label":"runtests.jl","packageName":"B","packageUri":"/B","useDefaultUsings":false,"testSetups":[],"line":1,"column":1,"code":"using Test\n@test true\n","codeLine":1,"codeColumn":1}`,
		`"testSetups":[{"packageUri":"/A","name":"N","kind":"snippet","uri":"/A/test/t.jl","line":1,"column":21,"code":" n = 1 "}]`,
		`{"id":"/A","juliaCmd":"julia","juliaArgs":["+lts"],"juliaEnv":{},"mode":"Normal","packageName":"A","packageUri":"/A","envContentHash":"`,
		`"definitionErrors":[{"message":"@testitem has no name;`, `"uri":"/A/test/t.jl","line":6,"column":1}]`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%s\nlacks %s", text, want)
		}
	}
	testjulia.WriteFiles(t, dir, map[string]string{"B/test/Manifest.toml": "\n"})
	if later, _ := discover(); later.TestEnvironments[0].EnvContentHash != found.TestEnvironments[0].EnvContentHash ||
		later.TestEnvironments[1].EnvContentHash == found.TestEnvironments[1].EnvContentHash {
		t.Errorf("the hashes went from %v to %v", found.TestEnvironments, later.TestEnvironments)
	}
	testjulia.WriteFiles(t, dir, map[string]string{"B/jlci.toml": "[jlci]\nthreds = 2\n"})
	if found, text = discover(); len(found.TestItems) != 2 || len(found.Warnings) > 0 || !strings.Contains(text, `"uri":"/B/jlci.toml"`) {
		t.Errorf("a wrong settings file gives %s", text)
	}
}
