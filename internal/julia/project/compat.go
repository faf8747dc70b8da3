package project

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
)

// Bound is a compat entry: the versions that a package says it works with.
type Bound struct {
	text      string
	intervals []interval
}

// interval has both ends included. An end is up to three numbers, and a version is compared on as many
// as the end has: an upper end of 1.9 includes every 1.9.x, and an empty one includes everything.
type interval struct{ low, high []uint64 }

const (
	space  = `[\t-\r\x{85}\x{180e}\p{Z}]` // \s in Julia's regular expressions
	number = `v?([0-9]+(?:\.[0-9]+){0,2})`
)

var (
	prefixedForm   = regexp.MustCompile(`^([~^]?)` + number + `$`)
	inequalityForm = regexp.MustCompile(`^(≥|>=|=|<)` + space + `*v?` + number + `$`)
	rangeForm      = regexp.MustCompile(`^` + space + `*` + number + space + `+-` + space + `+` + number + space + `*$`)
)

// ParseBound accepts exactly what Pkg accepts in [compat].
func ParseBound(text string) (*Bound, error) {
	bound := &Bound{text: text}
	for specifier := range strings.SplitSeq(text, ",") {
		parsed, err := parseSpecifier(strings.TrimFunc(specifier, isJuliaSpace))
		if err != nil {
			return nil, err
		}
		bound.intervals = append(bound.intervals, parsed)
	}
	return bound, nil
}

// String is the bound as it was written.
func (b *Bound) String() string { return b.text }

// Admits ignores a prerelease tag, as Pkg does: 1.13.0-rc1 counts as 1.13.0.
func (b *Bound) Admits(version *semver.Version) bool {
	v := []uint64{version.Major(), version.Minor(), version.Patch()}
	return slices.ContainsFunc(b.intervals, func(i interval) bool {
		return slices.Compare(v[:len(i.low)], i.low) >= 0 && slices.Compare(v[:len(i.high)], i.high) <= 0
	})
}

func isJuliaSpace(r rune) bool {
	return '\t' <= r && r <= '\r' || r == 0x85 || unicode.Is(unicode.Zs, r)
}

func parseSpecifier(specifier string) (interval, error) {
	if match := rangeForm.FindStringSubmatch(specifier); match != nil {
		low, err := parseNumbers(match[1])
		if err != nil {
			return interval{}, err
		}
		high, err := parseNumbers(match[2])
		return interval{low, high}, err
	}
	match := prefixedForm.FindStringSubmatch(specifier)
	if match == nil {
		match = inequalityForm.FindStringSubmatch(specifier)
	}
	if match == nil {
		return interval{}, malformed(specifier)
	}
	written, err := parseNumbers(match[2])
	if err != nil {
		return interval{}, err
	}
	if slices.Equal(written, []uint64{0, 0, 0}) {
		return interval{}, errors.New("0.0.0 is not a version")
	}
	return operatorInterval(match[1], written)
}

func operatorInterval(operator string, written []uint64) (interval, error) {
	full := make([]uint64, 3)
	copy(full, written)
	switch operator {
	case "=":
		return interval{full, full}, nil
	case ">=", "≥":
		return interval{low: full}, nil
	case "~":
		return interval{full, written[:min(2, len(written))]}, nil
	case "<":
		for last := 2; last >= 0; last-- {
			if full[last] > 0 {
				full[last]--
				return interval{high: full[:last+1]}, nil
			}
		}
		return interval{}, errors.New("no version is below 0")
	}
	// A caret fixes everything up to the first number that is not zero.
	if first := slices.IndexFunc(written, func(n uint64) bool { return n > 0 }); first >= 0 {
		written = written[:first+1]
	}
	return interval{full, written}, nil
}

func parseNumbers(dotted string) ([]uint64, error) {
	var numbers []uint64
	for digits := range strings.SplitSeq(dotted, ".") {
		n, err := strconv.ParseUint(digits, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%.40s is above the limit of %d", digits, uint32(math.MaxUint32))
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

// malformed explains the usual mistakes, which are forms that other package managers accept.
func malformed(specifier string) error {
	switch {
	case specifier == "":
		return errors.New("a version is missing")
	case rangeForm.MatchString(strings.Replace(specifier, "-", " - ", 1)):
		return errors.New(`a range needs a space on each side of its hyphen, as in "1.6 - 1.9"`)
	case strings.HasPrefix(specifier, "<=") || strings.HasPrefix(specifier, "≤"),
		strings.HasPrefix(specifier, ">") && !strings.HasPrefix(specifier, ">="):
		return errors.New("the only comparisons are >=, ≥, < and =")
	}
	return fmt.Errorf(`found %.40q; expected forms such as "1.6", "^1.6", "~1.6", "=1.6.7", ">= 1.6", "< 1.9" or "1.6 - 1.9", joined by commas`, specifier)
}
