package bisect

import (
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func upTo(count int) (numbers []int) {
	for i := range count {
		numbers = append(numbers, i)
	}
	return numbers
}

func TestFindsJustWhatIsNeeded(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		count := 1 + random.IntN(200)
		want := slices.Sorted(slices.Values(random.Perm(count)[:min(1+random.IntN(3), count)]))
		calls := 0
		got, err := Needed(upTo(count), func(earlier []int) (bool, error) {
			if calls++; !slices.IsSorted(earlier) {
				t.Errorf("seed %d: %v is out of order", seed, earlier)
			}
			return !slices.ContainsFunc(want, func(n int) bool { return !slices.Contains(earlier, n) }), nil
		})
		if most := len(want) * (bits.Len(uint(count)) + 1); err != nil || !slices.Equal(got, want) || calls > most {
			t.Errorf("seed %d: got %v in %d calls and %v, want %v in at most %d", seed, got, calls, err, want, most)
		}
	}
}

// Some set a flag and others clear it, so more of them can hide the failure.
func TestWhatIsFoundFailsEvenIfOthersCleanUp(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 1))
		effects := make([]int, 1+random.IntN(64))
		for i := range effects {
			effects[i] = []int{1, -1, 0, 0, 0, 0}[random.IntN(6)]
		}
		fails := func(earlier []int) (isSet bool, _ error) {
			for _, n := range earlier {
				isSet = effects[n] > 0 || isSet && effects[n] == 0
			}
			return isSet, nil
		}
		if failed, _ := fails(upTo(len(effects))); !failed {
			continue
		}
		got, _ := Needed(upTo(len(effects)), fails)
		if failed, _ := fails(got); !failed || len(got) != 1 {
			t.Errorf("seed %d: %v of %v", seed, got, effects)
		}
	}
}

func TestAnErrorEndsTheSearch(t *testing.T) {
	broken := errors.New("no Julia")
	if _, err := Needed(upTo(8), func([]int) (bool, error) { return false, broken }); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
