package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
)

// excusable marks the name of a set whose failure need not fail the script.
const excusable = "?"

// generatedScript is a random test folder. It prints what it does, through testdata/witness.jl.
type generatedScript struct {
	files map[string]string
	// mayStop says that something other than failed tests may keep it from its last line.
	mayStop bool
	// mayCut says that failed tests in an outermost set may keep later code from running, which only that set's process would know.
	mayCut bool
}

func (s generatedScript) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		fmt.Fprintf(&text, "# %s\n%s\n", name, s.files[name])
	}
	return text.String()
}

type scriptGenerator struct {
	generatedScript
	random *rand.Rand
	names  int
	// failures and stops are the chances, in percent, of a failure that counts and of an early end.
	failures, stops int
}

// surroundings are what a statement runs in. Each file and function is used in one place, so they are known.
type surroundings struct {
	dir string
	// depth limits nesting.
	depth int
	// atTop is the top level of a file or a module.
	atTop bool
	// inSet is any set of this task, and setType the innermost one's, which the next inherits.
	inSet   bool
	setType string
	// inOwnType is a set that Test may not count, and inKept one that it never does.
	inOwnType, inKept bool
	inTry, inTask     bool
	// inCall is any function, which an exception ends.
	inCall bool
	// underSet is a task that a set has started. Test does not count its tests outside sets.
	underSet bool
}

func generateScript(seed uint64) generatedScript {
	g := &scriptGenerator{generatedScript: generatedScript{files: map[string]string{}}, random: rand.New(rand.NewPCG(seed, 12))}
	g.failures, g.stops = pick(g, 0, 0, 4, 15), pick(g, 0, 0, 3, 8)
	g.files["runtests.jl"] = "include(\"witness.jl\")\nusing Test, Main.Witness\n" +
		g.statements(surroundings{dir: ".", atTop: true}, 5+g.random.IntN(4)) + "say(\"end\")\n"
	return g.generatedScript
}

func pick[T any](g *scriptGenerator, choices ...T) T {
	return choices[g.random.IntN(len(choices))]
}

func (g *scriptGenerator) chance(percent int) bool {
	return g.random.IntN(100) < percent
}

func (g *scriptGenerator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *scriptGenerator) statements(in surroundings, count int) string {
	var text strings.Builder
	for range count {
		text.WriteString(g.statement(in) + "\n")
	}
	return text.String()
}

// block is a few statements, indented, between a first line and "end".
func (g *scriptGenerator) block(first string, in surroundings, prologue string) string {
	body := strings.TrimSuffix(prologue+g.statements(in, 1+g.random.IntN(3)), "\n")
	return first + strings.ReplaceAll("\n"+body, "\n", "\n    ") + "\nend"
}

func (g *scriptGenerator) statement(in surroundings) string {
	if in.depth > 0 && g.chance(g.stops) {
		return g.stop(in)
	}
	if g.chance(15 + 22*in.depth) {
		return g.test(in)
	}
	atTop := in.atTop
	in.depth, in.atTop = in.depth+1, false
	switch kind := g.random.IntN(20); {
	case kind < 8:
		return g.set(in)
	case kind < 11:
		return g.include(in)
	case kind < 12:
		return g.block("for _ in 1:2", in, "")
	case kind < 14:
		taken := g.block(pick(g, "if true", "let", "begin", "@static if true", "true && begin"), in, "")
		return pick(g, taken, taken, "if false\n    @test false\nelse\n"+taken+"\nend")
	case kind < 15:
		name := g.name("f")
		in.inCall = true
		return g.block("function "+name+"()", in, "") + "\n" + name + "()"
	case kind < 16:
		in.inTry = true
		return strings.TrimSuffix(g.block("try", in, ""), "end") + "catch\nend"
	case kind < 17:
		g.mayStop = g.mayStop || !in.inSet && !in.inTry
		in.inTask, in.underSet, in.inSet, in.setType = true, in.inSet || in.underSet, false, ""
		return g.block("@sync @async begin", in, "")
	case atTop:
		in.atTop = true
		return g.block("module "+g.name("M"), in, "using Test, Main.Witness\n")
	}
	return g.set(in)
}

func (in surroundings) label(name string) string {
	if in.inTry || in.inTask || in.inKept {
		return name + excusable
	}
	return name
}

func (g *scriptGenerator) test(in surroundings) string {
	failures := g.failures
	// A failure that does not count is the harder case, and leaves the script green.
	if in.inKept && in.inSet || in.inTry && (!in.inSet || failures > 0) {
		failures = 35
	}
	code, counts := pick(g, "@test true", "@test true", "@test 1 + 1 == 2", `@test_throws ErrorException error("x")`), "1 0 0 0"
	switch {
	case !g.chance(failures):
		if g.chance(20) {
			code, counts = pick(g, "@test_broken false", "@test_skip false"), "0 0 0 1"
		}
	case g.chance(70):
		code, counts = pick(g, "@test false", "@test 1 + 1 == 3"), "0 1 0 0"
	case in.inSet && g.chance(50):
		return `error("in a set")`
	default:
		code, counts = pick(g, "@test 1", "@test_broken true"), "0 0 1 0"
	}
	if in.inSet || in.underSet {
		return code
	}
	return fmt.Sprintf("say(\"tests %s %s\"); %s", in.label("loose"), counts, code)
}

func (g *scriptGenerator) stop(in surroundings) string {
	// What is pending in a set of another type is not for Test to say.
	if in.inTask || in.inOwnType || g.chance(30) {
		g.mayStop = g.mayStop || !in.inSet && !in.inTry
		return `error("stop")`
	}
	g.mayStop = true
	exit := fmt.Sprintf("leave(%d)", pick(g, 0, 0, 1))
	if in.inSet && g.chance(40) {
		return "@test false; " + exit
	}
	return exit
}

func (g *scriptGenerator) set(in surroundings) string {
	given := pick(g, "", "", "", "", "", "", "Default", "Kept", "Recorded", "Wrapper")
	if given != "" {
		in.setType = given
	}
	isOutermost := !in.inSet
	in.inSet, in.inKept = true, in.inKept || in.setType == "Kept"
	in.inOwnType = in.inOwnType || in.inKept || in.setType == "Recorded"
	name, loop := in.label(g.name("s")), "begin"
	if g.chance(25) {
		name, loop = name+"_$i", "for i in 1:2"
	}
	g.mayCut = g.mayCut || isOutermost && (in.inCall || in.inTry || in.inTask || loop != "begin")
	first := strings.Join(strings.Fields(fmt.Sprintf("@testset %s %q %s", given, name, loop)), " ")
	return g.block(first, in, fmt.Sprintf("entered(%q)\n", name))
}

func (g *scriptGenerator) include(in surroundings) string {
	relative := pick(g, "", "", "sub/") + g.name("file") + ".jl"
	file := path.Join(in.dir, relative)
	in.dir, in.atTop = path.Dir(file), true
	// It may turn out to be included by foreach.
	in.inCall = true
	g.files[file] = g.statements(in, 1+g.random.IntN(3))
	absolute := fmt.Sprintf("include(joinpath(@__DIR__, %q))", relative)
	// A task does not know which file is being included.
	if in.inTask {
		return absolute
	}
	return pick(g, fmt.Sprintf("include(%q)", relative), absolute, fmt.Sprintf("for f in [%q]; include(f); end", relative), fmt.Sprintf("foreach(include, [%q])", relative))
}
