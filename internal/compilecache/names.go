package compilecache

import (
	"maps"
	"slices"
)

// names is a set of packages.
type names map[string]bool

func namesOf(list []string) names {
	set := names{}
	for _, name := range list {
		set[name] = true
	}
	return set
}

func (n names) within(other names) bool {
	for name := range n {
		if !other[name] {
			return false
		}
	}
	return true
}

func (n names) hasAny(matches func(name string) bool) bool {
	for name := range n {
		if matches(name) {
			return true
		}
	}
	return false
}

func (n names) union(other names) names {
	both := names{}
	maps.Copy(both, n)
	maps.Copy(both, other)
	return both
}

func (n names) filter(keep func(name string) bool) names {
	kept := maps.Clone(n)
	maps.DeleteFunc(kept, func(name string, _ bool) bool { return !keep(name) })
	return kept
}

func (n names) sorted() []string {
	return slices.Sorted(maps.Keys(n))
}
