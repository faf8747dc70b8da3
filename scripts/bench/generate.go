//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

const (
	// Dot-folders are not searched for items.
	floorScript   = ".bare/floor.jl"
	failingScript = ".bare/failing.jl"
	failingItem   = "@test Bench.increment(1) == 3"
	itemsPerFile  = 50
)

var packageFiles = map[string]string{
	"Project.toml": `name = "Bench"
uuid = "5fb07ca7-60b9-4e5c-8f8e-bc7dabce4065"
version = "0.1.0"

[extras]
Test = "8dfed614-e22c-5e08-85e1-65c5234f0b40"

[targets]
test = ["Test"]
`,
	"src/Bench.jl": `module Bench
increment(x::Int) = x + 1
function spin(seconds::Float64)
    finish = time() + seconds
    while time() < finish end
    return true
end
end
`,
	// The floor has no test set, no discovery and no report.
	floorScript: `using Bench
for body in eachline(".bare/bodies.txt")
    mod = Module()
    Core.eval(mod, :(using Test, Bench))
    include_string(mod, body)
end
`,
	failingScript: "using Test, Bench\n@testset \"item\" begin\n    " + failingItem + "\nend\n",
}

func trivialItems(count int) []string {
	bodies := make([]string, count)
	for i := range bodies {
		bodies[i] = fmt.Sprintf("@test Bench.increment(%d) == %d", i, i+1)
	}
	return bodies
}

// busyItems take from 0.02 to 0.98 s each, in no order, and 20 s in all.
func busyItems() []string {
	bodies := make([]string, 40)
	for i := range bodies {
		bodies[i] = fmt.Sprintf("@test Bench.spin(%f)", float64(i*17%40+1)*20/820)
	}
	return bodies
}

func itemSource(number int, body string) string {
	return fmt.Sprintf("@testitem \"item %d\" begin\n    %s\nend\n\n", number, body)
}

// writePackage names its test files so that both frameworks find them.
func writePackage(dir string, bodies []string) error {
	files := map[string]string{".bare/bodies.txt": strings.Join(bodies, "\n")}
	for i, body := range bodies {
		files[fmt.Sprintf("test/part%d_tests.jl", i/itemsPerFile)] += itemSource(i, body)
	}
	return writeFiles(dir, packageFiles, files)
}

// writeSourceTree writes files of about 4 kB. Half are tests, with five items each.
func writeSourceTree(dir string, count int) error {
	source := strings.Repeat("\"Add up a row.\"\nfunction total(row::Vector{Int})\n    return sum(x for x in row if x > 0) + row[end]\nend\n\n", 40)
	body := strings.Repeat("row = [1, 2, 3] # a row\n    @test Bench.total(row[begin:end]) == 9\n    ", 11)
	for i := range count / 2 {
		var tests strings.Builder
		for item := range 5 {
			tests.WriteString(itemSource(item, body))
		}
		name := fmt.Sprintf("group%d/file%d", i/100, i)
		if err := writeFiles(dir, map[string]string{"src/" + name + ".jl": source, "test/" + name + "_tests.jl": tests.String()}); err != nil {
			return err
		}
	}
	return writeFiles(dir, packageFiles)
}

func writeFiles(dir string, sets ...map[string]string) error {
	for _, files := range sets {
		for name, content := range files {
			if err := textfile.WriteBytes(filepath.Join(dir, name), []byte(content)); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeLegs writes results files in which one item in 250 fails. Items are written one at a time,
// because Linux counts this process's peak memory into its children's.
func writeLegs(dir string, legs, items int) error {
	systems := slices.Repeat([]string{"linux", "windows", "macos"}, legs)
	for i := range legs {
		version := fmt.Sprintf("1.%d.0", i/3+3)
		leg := result.Leg{
			Name: fmt.Sprintf("Julia %s~x64:%s", version, systems[i]), Root: "/builds/Bench", Path: ".",
			JuliaVersion: version, OS: systems[i], Arch: "x64", Complete: true, RunAttempt: 1,
		}
		if err := textfile.Write(filepath.Join(dir, fmt.Sprintf("leg%d.json", i)), func(w io.Writer) error { return writeLeg(w, leg, items) }); err != nil {
			return err
		}
	}
	return nil
}

func writeLeg(w io.Writer, leg result.Leg, items int) error {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	encoder.SetIndent("", "  ")
	fmt.Fprint(buffered, `{"definition_errors": [], "process_outputs": {}, "coverage": null, "warnings": [], "testitems": [`)
	for i := range items {
		if i > 0 {
			fmt.Fprint(buffered, ",")
		}
		if err := encoder.Encode(generatedItem(leg, i)); err != nil {
			return err
		}
	}
	fmt.Fprint(buffered, `], "legs": [`)
	if err := encoder.Encode(leg); err != nil {
		return err
	}
	fmt.Fprintln(buffered, "]}")
	return buffered.Flush()
}

func generatedItem(leg result.Leg, number int) result.Item {
	file, name, line := fmt.Sprintf("test/part%d_tests.jl", number/itemsPerFile), fmt.Sprint("item ", number), number%itemsPerFile*4+1
	uri := result.FileURI(leg.Root + "/" + file)
	duration, bytes := result.Milliseconds(time.Duration(number%977)*1013*time.Microsecond), int64(number)*131
	outcome := result.Outcome{
		ProfileName: leg.Name, Status: result.Passed, Duration: duration, Attempts: 1,
		Perf: &result.Perf{Elapsed: duration, Bytes: &bytes, Allocs: &bytes, GCTime: duration, CompileTime: duration, RecompileTime: duration},
	}
	if number%250 == 0 {
		outcome.Status = result.Failed
		outcome.Messages = []result.Message{{Message: "Test Failed\n  Expression: " + failingItem, URI: uri, Line: line + 1, Column: 1}}
	}
	return result.Item{Name: name, URI: uri, ID: "Bench@5fb07ca7/" + file + "::" + name, Line: line, Tags: []string{}, Profiles: []result.Outcome{outcome}}
}
