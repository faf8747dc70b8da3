//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/textfile"
)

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
