package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/command/commandtest"
)

// An earlier jlci wrote these. Every later release must open them, so they are never written again.
const (
	versionOneLog     = "testdata/formats/version-1.jsonl"
	versionOneResults = "testdata/formats/version-1.json"
	// A run of one shard, with retries, live output, waiting and warnings.
	everyEventLog     = "testdata/formats/version-1-every-event.jsonl"
	everyEventResults = "testdata/formats/version-1-every-event.json"
	// That run merged with a missing leg and an unreadable file.
	versionOneMerged = "testdata/formats/version-1-merged.json"
)

// jsonValues decodes JSON, or JSON lines, without jlci's types, which would hide a key that they have lost.
func jsonValues(t *testing.T, text string) (values []any) {
	t.Helper()
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value any
		if err := decoder.Decode(&value); err != nil {
			t.Fatal(err)
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		t.Fatal("no JSON")
	}
	return values
}

func storedValues(t *testing.T, path string) []any {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return jsonValues(t, string(text))
}

// wantWhole fails unless got has every key and value of stored. It may have more keys.
func wantWhole(t *testing.T, path string, stored, got any) {
	t.Helper()
	switch stored := stored.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, value := range stored {
			if kept, found := object[key]; found {
				wantWhole(t, path+"."+key, value, kept)
			} else {
				t.Errorf("%s.%s is lost", path, key)
			}
		}
	case []any:
		list, isList := got.([]any)
		if !isList || len(list) != len(stored) {
			t.Errorf("%s is %v, want %v", path, got, stored)
			return
		}
		for i := range stored {
			wantWhole(t, fmt.Sprint(path, ".", i), stored[i], list[i])
		}
	default:
		if stored != got {
			t.Errorf("%s is %v, want %v", path, got, stored)
		}
	}
}

func TestStoredLogsOpenWhole(t *testing.T) {
	for log, results := range map[string]string{versionOneLog: versionOneResults, everyEventLog: everyEventResults} {
		for format, stored := range map[string]string{"jsonl": log, "results": results} {
			got, code := replayed(t, log, "--format", format)
			if code != command.ExitFailed {
				t.Errorf("%s as %s: exit %d", log, format, code)
			}
			wantWhole(t, stored, storedValues(t, stored), jsonValues(t, got))
		}
	}
}

func TestStoredResultsOpenWhole(t *testing.T) {
	for _, path := range []string{versionOneResults, everyEventResults, versionOneMerged} {
		var merged bytes.Buffer
		if code := Main(t.Context(), commandtest.Host(&merged, io.Discard), []string{"report", path, "--format=results"}); code != command.ExitFailed {
			t.Fatalf("%s: exit %d", path, code)
		}
		stored := storedValues(t, path)[0].(map[string]any)
		switch path {
		case versionOneResults:
			labelProcesses(stored, "Default, process ")
		case everyEventResults:
			labelProcesses(stored, "Default, shard 1, process ")
		}
		wantWhole(t, path, stored, jsonValues(t, merged.String())[0])
	}
}

// labelProcesses adds to each process's id the leg's label, as a merge does.
func labelProcesses(results map[string]any, label string) {
	labelled := map[string]any{}
	for id, text := range results["process_outputs"].(map[string]any) {
		labelled[label+id] = text
	}
	results["process_outputs"] = labelled
}

func TestStoredMergedResultsServeAsABaseline(t *testing.T) {
	var summary bytes.Buffer
	Main(t.Context(), commandtest.Host(&summary, io.Discard), []string{"report", everyEventResults, "--baseline", versionOneMerged})
	commandtest.WantMentions(t, summary.String(), "1 also failing on the baseline", "No item was added, removed or changed in speed", "legs differ")
}
