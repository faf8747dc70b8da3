// Package bisect finds which earlier steps, such as test items, a failure depends on.
package bisect

import "slices"

// Needed shrinks candidates, after all of which the failure is seen and without which it is not, keeping their order.
// If more candidates never hide the failure, none of the result can be left out. It has been seen after the result in any case.
// Each one that is needed takes about log2(len(candidates)) + 1 calls of fails.
func Needed[T any](candidates []T, fails func(earlier []T) (bool, error)) ([]T, error) {
	var needed []T
	// The failure is seen after candidates and then needed, and not after needed alone.
	for {
		tooFew, enough := 0, len(candidates)
		for enough-tooFew > 1 {
			middle := (tooFew + enough) / 2
			failed, err := fails(slices.Concat(candidates[:middle], needed))
			if err != nil {
				return nil, err
			}
			if failed {
				enough = middle
			} else {
				tooFew = middle
			}
		}
		candidates, needed = candidates[:enough-1], slices.Insert(needed, 0, candidates[enough-1])
		if len(candidates) == 0 {
			return needed, nil
		}
		if failed, err := fails(needed); failed || err != nil {
			return needed, err
		}
	}
}
