package compilecache

import (
	"slices"
)

const (
	maxPendingSignatures = 100_000
	// maxRunsUnseen is how many runs a signature stays pending after the last one that compiled it.
	maxRunsUnseen = 10
)

// signature is a method with the argument types that it was compiled for.
type signature struct {
	Text       string
	Seconds    float64
	RunsUnseen int
}

// group is signatures that can share an image, in the order in which they were compiled.
type group struct {
	Own bool
	// Needs are the packages that the image is to require. All of Loaded had been loaded before each of the
	// signatures ran, so an image that needs no more than those comes in time for them all.
	Needs, Loaded names
	Signatures    []*signature
}

func (g *group) seconds() float64 {
	total := 0.0
	for _, s := range g.Signatures {
		total += s.Seconds
	}
	return total
}

// addPending puts a signature, which ran once loaded had been loaded, in the first group that it fits.
func (x *index) addPending(s *signature, needs, loaded names, own bool) {
	for _, g := range x.Pending {
		if g.Own == own && needs.within(g.Loaded) && g.Needs.within(loaded) {
			if !needs.within(g.Needs) {
				g.Needs = g.Needs.union(needs)
			}
			if !g.Loaded.within(loaded) {
				g.Loaded = g.Loaded.filter(func(name string) bool { return loaded[name] })
			}
			g.Signatures = append(g.Signatures, s)
			return
		}
	}
	x.Pending = append(x.Pending, &group{Own: own, Needs: needs, Loaded: loaded, Signatures: []*signature{s}})
}

func (x *index) removePending(unwanted func(*signature) bool) {
	for _, g := range x.Pending {
		g.Signatures = slices.DeleteFunc(g.Signatures, unwanted)
	}
	x.Pending = slices.DeleteFunc(x.Pending, func(g *group) bool { return len(g.Signatures) == 0 })
}

// first copies the group, with its signatures up to seconds' worth.
func (g *group) first(seconds float64) *group {
	count := 0
	for total := 0.0; count < len(g.Signatures) && total < seconds; count++ {
		total += g.Signatures[count].Seconds
	}
	return &group{Own: g.Own, Needs: g.Needs, Signatures: slices.Clone(g.Signatures[:count])}
}
