package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/testjulia"
)

type object = map[string]any

// rpcMessage is a notification or a response. Its names are spelt out here, apart from the server's.
type rpcMessage struct {
	ID     int
	Method string
	Params struct {
		TestRunID, TestItemID, TestEnvID, ID, Status, Output, Reason, DebugPipeName, PackageName string
		Coverage                                                                                 bool
		Duration                                                                                 float64
		Perf                                                                                     object
		Messages                                                                                 []struct {
			Message, ExpectedOutput, ActualOutput, URI string
			Line, Column                               int
			StackTrace                                 []object
		}
	}
	Result json.RawMessage
	Error  *struct{ Message string }
}

// editor drives a jlci serve through vscode-jsonrpc.
type editor struct {
	*run
	dir      string
	requests io.WriteCloser
	incoming chan rpcMessage
	received []rpcMessage
	lastID   int
	found    struct{ TestItems, TestSetups, TestEnvironments, DefinitionErrors []object }
}

func prepareServer(t *testing.T) *run {
	r := prepare(t, "", "")
	r.cmd.Args = []string{r.cmd.Args[0], "serve"}
	r.cmd.Env = append(r.cmd.Env, "SCRATCH="+r.scratch)
	return r
}

func (r *run) openInEditor(dir string) *editor {
	r.Helper()
	node := exec.CommandContext(r.Context(), testjulia.Tool(r, "readers", "node"), append([]string{filepath.Join("testdata", "jsonrpc_client.cjs")}, r.cmd.Args...)...)
	node.Env = slices.Concat(r.cmd.Env, []string{"NODE_PATH=" + filepath.Join(testjulia.ToolsDir(), "readers", "node_modules")})
	node.Stderr = &r.output
	lines, _ := node.StdoutPipe()
	requests, _ := node.StdinPipe()
	r.cmd = node
	e := &editor{run: r.start(), dir: dir, requests: requests, incoming: make(chan rpcMessage, 10_000)}
	go func() {
		defer close(e.incoming)
		for decoder := json.NewDecoder(lines); ; {
			var m rpcMessage
			if decoder.Decode(&m) != nil {
				return
			}
			e.incoming <- m
		}
	}()
	e.discover()
	return e
}

func (e *editor) request(method string, params any) (id int) {
	e.lastID++
	fmt.Fprintln(e.requests, asJSON(object{"id": e.lastID, "method": method, "params": params}))
	return e.lastID
}

// await gives the first message that is wanted, whether or not it has come yet.
func (e *editor) await(what string, isWanted func(rpcMessage) bool) rpcMessage {
	e.Helper()
	if at := slices.IndexFunc(e.received, isWanted); at >= 0 {
		return e.received[at]
	}
	for {
		select {
		case m, isOpen := <-e.incoming:
			if !isOpen || m.Method == "connectionError" {
				e.Fatalf("the connection ended before %s: %s\n%s", what, m.Params.Output, e.output.String())
			}
			if e.received = append(e.received, m); isWanted(m) {
				return m
			}
		case <-time.After(5 * time.Minute):
			e.Fatalf("%s did not come", what)
		}
	}
}

func (e *editor) awaitResult(id int, into any) {
	e.Helper()
	response := e.await("a response", func(m rpcMessage) bool { return m.ID == id })
	if response.Error != nil {
		e.Fatal(response.Error.Message)
	}
	if err := json.Unmarshal(response.Result, into); err != nil {
		e.Fatal(err)
	}
}

func (e *editor) discover() {
	e.Helper()
	e.found.TestItems, e.found.TestSetups, e.found.TestEnvironments = nil, nil, nil
	e.awaitResult(e.request("discover", object{"rootUri": result.FileURI(e.dir)}), &e.found)
}

func (e *editor) item(label string) object {
	e.Helper()
	at := slices.IndexFunc(e.found.TestItems, func(item object) bool { return item["label"] == label })
	if at < 0 {
		e.Fatalf("%q was not discovered", label)
	}
	return e.found.TestItems[at]
}

// environment is the one that was discovered, on Julia 1.10, with changes.
func (e *editor) environment(changes object) object {
	env := maps.Clone(e.found.TestEnvironments[0])
	env["id"], env["juliaCmd"] = "env", testjulia.Path(e, "1.10")
	maps.Copy(env, changes)
	return env
}

// editorRun is a createTestRun that has been sent.
type editorRun struct {
	*editor
	id, unitCount int
	Coverage      []result.FileCoverage
	Fresh         bool
	Status        string
	// verdicts are by an item's label, with "@" and the id of any environment but "env".
	verdicts map[string]rpcMessage
}

// begin runs each item in each environment, on one process.
func (e *editor) begin(environments []object, labels ...string) *editorRun {
	var units []object
	for _, env := range environments {
		for _, label := range labels {
			units = append(units, object{"testitemId": e.item(label)["id"], "testEnvId": env["id"], "logLevel": "Info", "timeout": e.item(label)["unitTimeout"]})
		}
	}
	return &editorRun{editor: e, unitCount: len(units), id: e.request("createTestRun", object{
		"testRunId": fmt.Sprint(e.lastID + 1), "testEnvironments": environments, "testItems": e.found.TestItems, "testSetups": e.found.TestSetups,
		"workUnits": units, "maxProcessCount": 1,
	})}
}

func (e *editor) beginIn(changes object, labels ...string) *editorRun {
	return e.begin([]object{e.environment(changes)}, labels...)
}

func keyOf(m rpcMessage) string {
	return strings.TrimSuffix(result.NameInID(m.Params.TestItemID)+"@"+m.Params.TestEnvID, "@env")
}

func (r *editorRun) awaitOutput(label string) {
	r.Helper()
	r.await("the output of "+label, func(m rpcMessage) bool { return r.isOutput(m, label) })
}

func (r *editorRun) isOutput(m rpcMessage, label string) bool {
	return m.Method == "appendOutput" && m.Params.TestRunID == fmt.Sprint(r.id) && keyOf(m) == label
}

// ends checks that each unit has had at most one start and then one verdict, before the response.
func (r *editorRun) ends(want ...string) *editorRun {
	r.Helper()
	r.awaitResult(r.id, r)
	r.verdicts = map[string]rpcMessage{}
	var got []string
	started := map[string]bool{}
	for _, m := range r.received[:slices.IndexFunc(r.received, func(m rpcMessage) bool { return m.ID == r.id })] {
		status, isOfItem := strings.CutPrefix(m.Method, "testItem")
		switch key := keyOf(m); {
		case !isOfItem || m.Params.TestRunID != fmt.Sprint(r.id):
		case r.verdicts[key].Method != "" || status == "Started" && started[key]:
			r.Errorf("%s came late, or twice, for %s", m.Method, key)
		case status == "Started":
			started[key] = true
		default:
			r.verdicts[key], got = m, append(got, key+" "+strings.ToLower(status))
		}
	}
	if slices.Sort(got); r.Status != "success" || len(got) != r.unitCount || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.Fatalf("got %s and %q, want %q\n%s", r.Status, got, want, asJSON(r.verdicts))
	}
	return r
}

func (r *editorRun) says(label string, parts ...string) {
	r.Helper()
	r.contains(asJSON(r.verdicts[label].Params.Messages), parts...)
}

func (r *editorRun) printed(label string) (text string) {
	for _, m := range r.received {
		if r.isOutput(m, label) {
			text += m.Params.Output
		}
	}
	return text
}

// processes are the ids of those that were created, in order.
func (e *editor) processes() (ids []string) {
	for _, m := range e.received {
		if m.Method == "testProcessCreated" {
			ids = append(ids, m.Params.ID)
		}
	}
	return ids
}

func (e *editor) hasCreated(count int) {
	e.Helper()
	if ids := e.processes(); len(ids) != count {
		e.Fatalf("the processes are %q, want %d", ids, count)
	}
}

func (e *editor) awaitEndOf(process string) {
	e.Helper()
	e.await("the end of "+process, func(m rpcMessage) bool { return m.Method == "testProcessTerminated" && m.Params.ID == process })
}

func (e *editor) shutDown() {
	e.Helper()
	fmt.Fprintln(e.requests, `{"method":"shutdown"}`)
	e.awaitExit()
}

// awaitExit checks that the client has heard of the end of every process, and nothing of a run after its response.
func (e *editor) awaitExit() {
	e.Helper()
	for _, process := range e.processes() {
		e.awaitEndOf(process)
	}
	for m := range e.incoming {
		e.received = append(e.received, m)
	}
	isAnswered := map[string]bool{}
	for _, m := range e.received {
		if isAnswered[fmt.Sprint(m.ID)] = true; isAnswered[m.Params.TestRunID] {
			e.Errorf("%s came after the response to its run", m.Method)
		}
	}
	if err := e.cmd.Wait(); err != nil || e.output.Len() > 0 {
		e.Errorf("%v\n%s", err, e.output.String())
	}
}
