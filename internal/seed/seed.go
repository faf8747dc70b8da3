// Package seed derives every random stream of a run from one number, so that the number alone repeats a failure.
package seed

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strconv"
)

const (
	// step is added for each further attempt. The digits below it stay the same, and seed the setup modules.
	step  = 1_000_000_000
	limit = step * step
)

// Parse reads a whole number of up to 18 digits.
func Parse(text string) (seed int64, ok bool) {
	seed, err := strconv.ParseInt(text, 10, 64)
	return seed, err == nil && seed >= 0 && seed < limit
}

// ParseOrPick is the seed in text or, if that has none, a random one.
func ParseOrPick(text string) int64 {
	if seed, ok := Parse(text); ok {
		return seed
	}
	return rand.Int64N(step)
}

// After is the seed of the attempt that follows so many others. A run that starts with it gives its first attempts the same streams.
func After(first int64, attempts int) int64 {
	return (first + int64(attempts)*step) % limit
}

// OfJob is what Julia's generator is seeded with for the job that has this id.
func OfJob(seed int64, id string) int64 {
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %s", seed, id))
	return int64(binary.BigEndian.Uint64(digest[:]) >> 1)
}

// OfSetup is OfJob for a setup module. That is evaluated once in a process, so it is the same for all attempts.
func OfSetup(seed int64, name string) int64 {
	return OfJob(seed%step, name)
}
