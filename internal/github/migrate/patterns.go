package migrate

import (
	"slices"
	"strings"
)

// Patterns that match some cells and no others: both today, when min and lts may be one Julia, and later, when they differ.

// pattern has a word for the version, which may be *. An empty arch or os stands for any.
type pattern struct{ word, arch, os string }

func (p pattern) String() string {
	text := p.word
	if p.arch != "" {
		text += "~" + p.arch
	}
	if p.os != "" {
		text += ":" + strings.Replace(p.os, "linux", "ubuntu", 1) + "-*"
	}
	return text
}

func (p pattern) hasPlatform(c cell) bool {
	os, arch, _ := strings.Cut(c.platform, "-")
	return (p.os == "" || p.os == os) && (p.arch == "" || p.arch == arch)
}

// patternsToRun are for the key legs. A leg that two names share runs if either is wanted.
func (j *julias) patternsToRun(wanted, others []cell) []string {
	patterns, _ := j.cover(wanted, others, j.takes, func(other cell) bool {
		return slices.ContainsFunc(wanted, func(c cell) bool { return c.platform == other.platform && j.today[c.julia] == j.today[other.julia] })
	})
	return patterns
}

// patternsToMark are for exclude and allow-failure. They miss a cell whose leg is also that of one of the others.
func (j *julias) patternsToMark(wanted, others []cell) (patterns []string, missed []cell) {
	return j.cover(wanted, others, j.marks, func(cell) bool { return false })
}

// cover takes the versions that each word matches today. isHarmless says which of the others may be matched under another name.
func (j *julias) cover(wanted, others []cell, matched map[string][]string, isHarmless func(cell) bool) (patterns []string, missed []cell) {
	matchesOthers := func(p pattern) bool {
		return slices.ContainsFunc(others, func(c cell) bool {
			return p.hasPlatform(c) && (p.word == "*" || p.word == c.julia || slices.Contains(matched[p.word], j.today[c.julia]) && !isHarmless(c))
		})
	}
	byName := func(c cell) string { return c.julia }
	// Today's version goes out of date, so it is only for a cell whose name would match too much.
	byVersion := func(c cell) string { return j.today[c.julia] }
	missed = wanted
	for _, wordOf := range []func(cell) string{byName, byVersion} {
		var chosen []pattern
		chosen, missed = chooser{wordOf}.fewest(slices.DeleteFunc(candidates(missed, wordOf), matchesOthers), missed)
		for _, p := range chosen {
			patterns = append(patterns, p.String())
		}
	}
	return patterns, missed
}

// candidates are the patterns that match one of the cells, the widest first.
func candidates(cells []cell, wordOf func(cell) string) (all []pattern) {
	const shapes = 8
	seen := map[pattern]bool{}
	for shape := range shapes {
		for _, c := range cells {
			word := wordOf(c)
			os, arch, _ := strings.Cut(c.platform, "-")
			p := [shapes]pattern{{"*", "", ""}, {word, "", ""}, {"*", "", os}, {"*", arch, ""}, {"*", arch, os}, {word, "", os}, {word, arch, ""}, {word, arch, os}}[shape]
			if !seen[p] {
				all, seen[p] = append(all, p), true
			}
		}
	}
	return all
}
