package result

import "sort"

// Identity is the key that matches an item with itself on another leg or in another run:
// its id or, lacking one, its repository path and name.
func (item *Item) Identity(roots *Roots) string {
	if item.ID != "" {
		return item.ID
	}
	path, _ := roots.Relative(item.URI)
	return "\x00" + path + "\x00" + item.Name
}

// On is a merged item's outcome on a profile, or nil.
func (item *Item) On(profile string) *Outcome {
	at := sort.Search(len(item.Profiles), func(i int) bool { return item.Profiles[i].ProfileName >= profile })
	if at == len(item.Profiles) || item.Profiles[at].ProfileName != profile {
		return nil
	}
	return &item.Profiles[at]
}
