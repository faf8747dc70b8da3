package option

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type inner struct {
	Limit Seconds  `name:"limit" rerun:"" input:"time-limit" input-default:"60" workflow:"per-trigger" help:"h"`
	Out   string   `name:"out" input:"file" help:"h"`
	Args  []string `name:"arg" takes:"assignment" rerun:"" help:"h"`
}

type outer struct {
	Inner inner `embed:"" group:"G"`

	File  string `name:"file" takes:"path" input:"" help:"h"`
	Mode  string `name:"mode" enum:"a,b" default:"a" rerun:"" help:"h"`
	Count int    `name:"count" default:"2" input:"" input-max:"9" help:"h"`
	On    bool   `name:"on" rerun:"" input:"" workflow:"" workflow-default:"true" help:"h"`
	JSON  string `name:"json" takes:"variables" help:"h"`
}

func TestADeclarationGivesTheInput(t *testing.T) {
	var got []string
	for _, o := range Of[outer]() {
		if in := o.Input; in != nil {
			got = append(got, fmt.Sprintln(o.Flag+o.Group, in.Name, in.Default, in.InWorkflow, in.PerTrigger, in.WorkflowDefault, in.Kind.Takes))
		}
	}
	want := []string{
		"limitG time-limit 60 true true 60 seconds, or 0 or none for no limit\n",
		"file file  false false  a path\n",
		"count count 2 false false 2 a whole number from 0 to 9\n",
		"on on false true false true true or false\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// filled sets flags that are written as NAME=VALUE.
func filled(flags ...string) (outer, error) {
	options := Defaults[outer]()
	for _, flag := range flags {
		name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		for _, o := range Of[outer]() {
			if o.Flag != name {
				continue
			}
			if err := o.Set(&options, value); err != nil {
				return options, err
			}
		}
	}
	return options, Check(&options)
}

func TestValuesAreSetAndRepeated(t *testing.T) {
	got, err := filled("limit=1.5", "arg=a=1", "arg=b= 2", "mode=b", "on=true", "file=f")
	want := outer{Inner: inner{Limit: Seconds(1500 * time.Millisecond), Args: []string{"a=1", "b= 2"}}, File: "f", Mode: "b", Count: 2, On: true}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
	defaults := Defaults[outer]()
	if diff := cmp.Diff([]string{"--limit=1.5", "--arg=a=1", "--arg=b= 2", "--mode=b", "--on"}, RerunFlags(&got, &defaults)); diff != "" {
		t.Error(diff)
	}
	if flags := RerunFlags(&got, &got); flags != nil {
		t.Errorf("what holds without a flag is repeated: %q", flags)
	}
}

func TestWrongValuesAreRefused(t *testing.T) {
	for flag, want := range map[string]string{
		"count=-1":           "--count -1: expected a whole number, 0 or more",
		"count=x":            `--count "x": expected a whole number, 0 or more`,
		"mode=c":             `--mode "c": expected a or b`,
		"mode=":              `--mode "": expected a or b`,
		"limit=NaN":          `--limit "NaN": expected seconds, or 0 or none for no limit`,
		"arg==1":             `--arg "=1": expected NAME=VALUE`,
		`json={"A":["key"]}`: "--json: the value of A must be a string, number, boolean or null",
	} {
		if _, err := filled(flag); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", flag, err, want)
		}
	}
}
