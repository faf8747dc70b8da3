package syntax

import (
	"slices"
	"testing"
)

// Most of this package is tested through package discover, against examples and against Julia's parser.

func TestDefinitionLines(t *testing.T) {
	const source = `f() = 1
@testitem "a" tags=[
    :x] begin
    @testitem "inner" begin end
end # 5
"@testitem in a string"
using TestItems: @testitem
@static if true
    TestItems.@testitem("b", begin
    end)
end
@testsetup module M end
g() = 2`
	if got, want := DefinitionLines(source), []LineRange{{2, 5}, {9, 10}, {12, 12}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUses(t *testing.T) {
	for source, want := range map[string]bool{
		"using P":                           true,
		"using Test,\n  P; f()":             true,
		"if ok\n  using P\nend":             true,
		"@testset \"a\" begin using P end":  true,
		"using P: f":                        false,
		"using Q: P":                        false,
		"using P.Sub, Q.P, PP":              false,
		"import P":                          false,
		"module M\nusing P\nend":            false,
		"@testitem \"a\" begin using P end": false,
		"# using P\n:(using P)":             false,
	} {
		var file File
		if file.Scan(source); file.Uses("P") != want {
			t.Errorf("%q: want %t", source, want)
		}
	}
}

func TestColumnsCountCharactersInAnyOrder(t *testing.T) {
	var file File
	file.Scan("αβ x\n\ty é z")
	for _, position := range [][3]int{{5, 1, 4}, {2, 1, 2}, {13, 2, 6}, {8, 2, 2}, {0, 1, 1}, {14, 2, 7}} {
		if line, column := file.Line(position[0]), file.Column(position[0]); line != position[1] || column != position[2] {
			t.Errorf("offset %d is at %d:%d, want %d:%d", position[0], line, column, position[1], position[2])
		}
	}
}

func TestLinesInAnyOrder(t *testing.T) {
	var file File
	file.Scan("a\nb\n\nc")
	for _, position := range [][2]int{{1, 1}, {2, 2}, {2, 2}, {6, 4}, {4, 3}, {0, 1}, {5, 4}} {
		if line := file.Line(position[0]); line != position[1] {
			t.Errorf("offset %d is on line %d, want %d", position[0], line, position[1])
		}
	}
}
