package outline

import (
	"cmp"
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/syntax"
)

// What each piece of code adds to an outline.

var (
	// inlineGroups and inlineMacros run what is in them there and then, if at all.
	inlineGroups = []string{"begin", "let", "if", "for", "while", "try"}
	inlineMacros = []string{"static", "time", "timev", "testset"}
	taskMacros   = []string{"async", "spawn", "spawnat", "task", "threads", "distributed", "everywhere"}
	// workerNames are those by which a suite starts processes for its tests.
	workerNames = regexp.MustCompile(`^(addprocs\w*|mpiexec|ParallelTestRunner|Malt|XUnit)$`)
)

// scope is where a piece of code stands.
type scope struct {
	file  *File
	block *Block
	// words has those that block has a step for.
	words map[string]bool
	// around, runsAtOnce, isUsed and isInTask are for a Set here.
	around                       *Set
	runsAtOnce, isUsed, isInTask bool
	// function is the definition that the code stands directly in, or nil.
	function *syntax.Construct
	// ownLoop is where the loop of the set around the code starts, if it has one. breaks is the set that a break here would leave.
	ownLoop int
	breaks  *Set
	// isTop is the top level of a file or a module.
	isTop bool
	depth int
}

func (in scope) usesValueOf(c syntax.Construct) bool {
	return in.isUsed || c.IsOperand() && (in.function == nil || !c.IsBodyOf(*in.function))
}

func (r *reader) read(constructs iter.Seq[syntax.Construct], in scope) {
	if in.depth++; in.depth > syntax.MaxDepth {
		return
	}
	for c := range constructs {
		inner := in
		inner.isTop = false
		switch c.Kind {
		case syntax.Word:
			r.readWord(c, c.Name, in)
			continue
		case syntax.Definition:
			inner = scope{file: in.file, block: r.function(c.Name), words: map[string]bool{}, function: &c, depth: in.depth}
		case syntax.Group:
			if (c.Name == "for" || c.Name == "while") && c.Offset() != in.ownLoop {
				inner.breaks = nil
			}
			inner.isTop = in.isTop && strings.HasSuffix(c.Name, "module")
			inner.runsAtOnce = in.runsAtOnce && (inner.isTop || slices.Contains(inlineGroups, c.Name))
		case syntax.MacroCall:
			if syntax.IsDefinition(c.Name) {
				continue
			}
			inner = r.readMacro(c, in)
		}
		r.read(c.Constructs(), inner)
	}
}

func (r *reader) function(name string) *Block {
	name = name[strings.LastIndex(name, ".")+1:]
	if r.functions[name] == nil {
		r.functions[name] = &Block{}
		r.blocks = append(r.blocks, r.functions[name])
	}
	return r.functions[name]
}

// readWord takes a name, which for a macro starts with @.
func (r *reader) readWord(c syntax.Construct, name string, in scope) {
	line := r.scanned.Line(c.Offset())
	if r.Workers == nil && workerNames.MatchString(name) {
		r.Workers = &Sign{name, in.file.Path, line}
	}
	// Only the process that ran the set would know that its loop has ended.
	if name == "break" && in.breaks != nil {
		in.breaks.IsUsed = true
	}
	if c.Kind == syntax.Word && !r.isValueUsed[name] && in.usesValueOf(c) {
		_, r.isValueUsed[name] = c.Args()
	}
	if !in.words[name] {
		in.words[name], in.block.Steps = true, append(in.block.Steps, Step{Line: line, word: name})
	}
	isInclude := name == "include" || name == "evalfile" || strings.HasPrefix(name, "@include")
	if !isInclude && !strings.Contains(name, "test") {
		return
	}
	args, isCall := c.Args()
	if !isInclude {
		in.block.HasTests = in.block.HasTests || isCall
		return
	}
	pattern := "*"
	if len(args) > 0 && c.Kind == syntax.Word {
		pattern = args[len(args)-1].PathPattern()
	}
	step := r.include(in.file, pattern)
	if step.Line = line; !step.IsComputed {
		in.file.includes[line] = append(in.file.includes[line], step.Files...)
	}
	in.block.Steps = append(in.block.Steps, step)
}

// readMacro returns the scope of the macro's arguments.
func (r *reader) readMacro(c syntax.Construct, in scope) scope {
	if c.Name == "testset" || c.Name == "safetestset" {
		// The sets of `@testset let` only pass their results on.
		if args, _ := c.Args(); len(args) > 0 && args[len(args)-1].Opener() != "let" {
			return r.readSet(c, args, in)
		}
	} else {
		r.readWord(c, "@"+c.Name, in)
	}
	if isTest := strings.HasPrefix(c.Name, "test") && c.Name != "testset"; isTest {
		if in.isUsed = true; in.block == &in.file.Block {
			in.file.looseTests = append(in.file.looseTests, r.linesOf(c))
		}
	}
	in.isTop, in.runsAtOnce = false, in.runsAtOnce && slices.Contains(inlineMacros, c.Name)
	in.isInTask = in.isInTask || slices.Contains(taskMacros, c.Name)
	return in
}

func (r *reader) linesOf(c syntax.Construct) lineRange {
	return lineRange{r.scanned.Line(c.Offset()), r.scanned.Line(c.End() - 1)}
}

func (r *reader) readSet(c syntax.Construct, args []syntax.Expr, in scope) scope {
	lines, isLoop := r.linesOf(c), args[len(args)-1].Opener() == "for"
	s := &Set{
		File: in.file, Line: lines.first, LastLine: lines.last, Around: in.around, RunsAtOnce: in.runsAtOnce, IsStatement: in.isTop && c.StartsStatement(),
		IsUsed: in.usesValueOf(c), IsInTask: in.isInTask, isSafe: c.Name == "safetestset",
	}
	s.describe(args, isLoop)
	// It is evaluated in a module of its own, and so expanded only when it is reached.
	if s.isSafe {
		s.Around, s.RunsAtOnce, s.IsStatement = nil, true, true
	}
	s.IsStatement = s.IsStatement && !isLoop && !s.IsComputed
	in.file.Sets, r.blocks = append(in.file.Sets, s), append(r.blocks, &s.Block)
	in.block.Steps = append(in.block.Steps, Step{Line: s.Line, Set: s})
	if in.function != nil && slices.Contains([]string{"", "end"}, strings.TrimSpace(r.scanned.Source[c.End():in.function.End()])) {
		r.returned[s] = in.function.Name
	}
	inner := scope{file: in.file, block: &s.Block, words: map[string]bool{}, around: s, runsAtOnce: s.RunsAtOnce, isUsed: s.IsUsed, isInTask: s.IsInTask, depth: in.depth}
	if inner.breaks = cmp.Or(in.breaks, s); isLoop {
		inner.breaks, inner.ownLoop = s, args[len(args)-1].Offset()
	}
	return inner
}

// describe names the set as Test would, from the macro's arguments.
func (s *Set) describe(args []syntax.Expr, isLoop bool) {
	const unnamed = "test set"
	body := args[len(args)-1]
	s.Name, s.Written = unnamed, unnamed
	if call, isCall := body.FunctionCall(); isCall {
		s.Name = strings.TrimPrefix(call.Module+"."+call.Name, ".")
		s.Written = s.Name
	} else if isLoop {
		s.Name, s.IsComputed = "", true
		s.Written, _, _ = strings.Cut(body.Source(), "\n")
	}
	for _, arg := range args[:len(args)-1] {
		text, err := arg.Unquote()
		switch source := strings.Trim(arg.Source(), `"`); {
		case err == nil:
			s.Name, s.Written, s.literal, s.IsComputed = cmp.Or(text, unnamed), cmp.Or(text, unnamed), text, false
		case !errors.Is(err, syntax.ErrNotString):
			s.Name, s.Written, s.IsComputed = source[:max(strings.IndexAny(source, "$\\\r\n"), 0)], source, true
		// In quoted code, the description may be spliced in.
		case strings.HasPrefix(source, "$"):
			s.Name, s.Written, s.IsComputed = "", source, true
		}
	}
	s.Written = strings.TrimSpace(s.Written)
}
