//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/textfile"
)

const (
	// Dot-folders are not searched for items.
	bareScript    = ".bare/bare.jl"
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
	// The bare script has no test set, no discovery and no report.
	bareScript: `using Bench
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

// cpuBoundItems take from 0.02 to 0.98 s each, in no order, and 20 s in all.
func cpuBoundItems() []string {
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
