package migrate

import (
	"maps"
	"slices"
)

// maxCombinations is well above GitHub's 256 jobs, since exclude comes later.
const maxCombinations = 4096

type combination = map[string]any

// combinations expands the value of strategy.matrix as GitHub does. It fails on a matrix that is computed, or is none of GitHub's.
func combinations(strategy any) (all []combination, ok bool) {
	if strategy == nil {
		return []combination{{}}, true
	}
	axes, isMap := strategy.(map[string]any)
	include, includeOK := entriesOf(axes["include"])
	exclude, excludeOK := entriesOf(axes["exclude"])
	if !isMap || !includeOK || !excludeOK {
		return nil, false
	}
	delete(axes, "include")
	delete(axes, "exclude")
	if all, ok = product(axes); !ok {
		return nil, false
	}
	all = slices.DeleteFunc(all, func(c combination) bool {
		return slices.ContainsFunc(exclude, func(entry combination) bool { return matches(c, entry) })
	})
	// An entry extends each combination whose axes it agrees with, or else is one more.
	original := all
	for _, entry := range include {
		onAxes := maps.Clone(entry)
		maps.DeleteFunc(onAxes, func(key string, _ any) bool { return axes[key] == nil })
		extended := false
		for _, c := range original {
			if matches(c, onAxes) {
				maps.Copy(c, entry)
				extended = true
			}
		}
		if !extended {
			all = append(all, entry)
		}
	}
	return all, len(all) > 0 && len(all) <= maxCombinations
}

func product(axes map[string]any) (all []combination, ok bool) {
	if len(axes) > 0 {
		all = []combination{{}}
	}
	for _, name := range slices.Sorted(maps.Keys(axes)) {
		choices, isList := axes[name].([]any)
		// Whatever uses a computed axis is unknown too, and the other axes still count.
		if isUnknown(axes[name]) {
			choices, isList = []any{unknown{}}, true
		}
		if !isList || len(all)*len(choices) > maxCombinations {
			return nil, false
		}
		var next []combination
		for _, c := range all {
			for _, choice := range choices {
				c = maps.Clone(c)
				c[name] = choice
				next = append(next, c)
			}
		}
		all = next
	}
	return all, true
}

func entriesOf(value any) (entries []combination, ok bool) {
	list, isList := value.([]any)
	for _, item := range list {
		entry, isMap := item.(combination)
		if !isMap {
			return nil, false
		}
		entries = append(entries, entry)
	}
	return entries, isList || value == nil
}

// matches reports whether value has all that pattern has. What is unknown matches nothing.
func matches(value, pattern any) bool {
	fields, isMap := pattern.(map[string]any)
	if !isMap {
		return looselyEqual(value, pattern)
	}
	object, _ := value.(map[string]any)
	for key := range fields {
		if own, found := object[key]; !found || !matches(own, fields[key]) {
			return false
		}
	}
	return true
}
