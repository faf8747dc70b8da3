package syntax

import (
	"regexp"
	"strings"
)

// Path is a file or folder that code names.
type Path struct {
	// Pattern has / between its parts, * for what is computed, and . for the folder of the code's own file.
	Pattern string
	// Included is whether it is given to include, or to a function with that in its name.
	Included bool
}

// Paths finds the Julia files named in strings and commands, and what is given to include and to the functions for folders.
func (f *File) Paths() []Path {
	var paths []Path
	// The tokens before joined are part of a path that has been noted.
	joined, literal := 0, false
	note := func(e Expr, included bool) {
		pattern := e.PathPattern()
		paths = append(paths, Path{pattern, included})
		if joinsPaths(f.text(e.from)) {
			joined, literal = max(joined, e.to), !strings.Contains(pattern, "*")
		}
	}
	for i := 0; i < len(f.tokens); i++ {
		switch k, name := f.kind(i), f.text(i); {
		case k == macro && IsDefinition(name[1:]):
			i = f.afterOperand(i) - 1
		case i < joined && literal:
		case (k == text || k == rawText) && strings.HasSuffix(name, `.jl"`):
			paths = append(paths, Path{Pattern: stringPattern(name)})
		case (k == text || k == rawText) && strings.Contains(name, ".jl"):
			for _, file := range juliaFileName.FindAllString(name, -1) {
				paths = append(paths, Path{Pattern: "*/" + file})
			}
		case k != word && k != macro || !f.isCalled(i):
		case joinsPaths(name) && i >= joined:
			note(Expr{f, i, f.after(i + 1)}, false)
		case strings.Contains(name, "include") || name == "evalfile":
			for _, arg := range f.elements(i + 1) {
				note(arg, true)
			}
		case name == "readdir" || name == "walkdir" || name == "cd":
			for _, arg := range f.elements(i + 1) {
				note(arg, false)
			}
		}
	}
	return paths
}

var juliaFileName = regexp.MustCompile(`[\pL\w-]+\.jl\b`)

func joinsPaths(function string) bool {
	return function == "joinpath" || function == "abspath" || function == "normpath"
}

// PathPattern is e as the Pattern of a Path.
func (e Expr) PathPattern() string {
	e = e.unparenthesized()
	f := e.file
	switch source := e.Source(); {
	case e.is(text) || e.is(rawText):
		return stringPattern(source)
	case source == "@__DIR__" || source == "@__DIR__()" || source == "dirname(@__FILE__)":
		return "."
	case source == "dirname(@__DIR__)" || source == "dirname(@__DIR__())" || source == "dirname(dirname(@__FILE__))":
		return ".."
	case joinsPaths(f.text(e.from)) && f.isCalled(e.from):
		var parts []string
		for _, arg := range f.elements(e.from + 1) {
			parts = append(parts, arg.PathPattern())
		}
		return strings.Join(parts, "/")
	}
	// Of a concatenation, only the strings at its two ends are known.
	first, last := e.from, e.to-1
	if f.text(first) == "string" && f.isCalled(first) {
		first, last = first+2, last-1
	}
	pattern := "*"
	if first < last && f.kind(first) == text {
		pattern = stringPattern(f.text(first)) + pattern
	}
	if f.kind(last) == text {
		pattern += stringPattern(f.text(last))
	}
	return pattern
}

var interpolated = regexp.MustCompile(`\$\(.*?\)+|\$[\pL\w]+`)

func stringPattern(literal string) string {
	_, content, _ := strings.Cut(literal, `"`)
	content = strings.ReplaceAll(strings.Trim(content, `"`), "$(@__DIR__)", ".")
	return interpolated.ReplaceAllLiteralString(strings.ReplaceAll(content, `\\`, "/"), "*")
}
