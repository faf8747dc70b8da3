package result

// Kinds counts cases by kind, so that a sentence can call them what they are.
type Kinds struct {
	Items, Sets int
}

// Add counts one case.
func (k *Kinds) Add(kind Kind) {
	if kind == TestSet {
		k.Sets++
	} else {
		k.Items++
	}
}

// Describe gives "2 items", "1 test set" or both, with the caller's noun for each kind and its way to write a count.
func (k Kinds) Describe(plural func(int, string) string, item, set string) string {
	return k.Choose(plural(k.Items, item), plural(k.Sets, set), plural(k.Items, item)+" and "+plural(k.Sets, set))
}

// Choose picks the wording for items alone, for test sets alone or for both. No cases at all are taken for items.
func (k Kinds) Choose(items, sets, both string) string {
	switch {
	case k.Sets == 0:
		return items
	case k.Items == 0:
		return sets
	}
	return both
}
