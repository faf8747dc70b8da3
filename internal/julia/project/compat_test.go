package project

import (
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
)

var boundCases = []struct{ bound, admits, excludes string }{
	{"1.6", "1.6.0 1.12.7 1.13.0-rc3", "1.5.4 2.0.0"},
	{"^1.6.2", "1.6.2 1.7.0", "1.6.1"},
	{"~1.6", "1.6.0 1.6.7", "1.7.0"},
	{"~1", "1.12.7", "2.0.0"},
	{"0.7", "0.7.1", "1.0.0 0.8.0"},
	{"0.0.3", "0.0.3", "0.0.4"},
	{"0.7, 1", "0.7.0 1.0.0", "0.8.0"},
	{"=1.10", "1.10.0", "1.10.1"},
	{"≥ 0.7.0", "0.7.0 9.0.0", "0.6.4"},
	{"<1.9", "0.1.0 1.8.5", "1.9.0 1.9.0-rc1"},
	{"1.6 - 1.9", "1.6.0 1.9.4", "1.5.4 1.10.0"},
	{"1.6.2 - 1.9.1", "1.6.2 1.9.1", "1.6.1 1.9.2"},
	{"1.9 - 1.6", "", "1.6.0 1.7.0 1.9.0"},
	{" v1.13 ", "1.13.0-rc3", "1.12.7"},
}

func TestBoundAdmits(t *testing.T) {
	for _, c := range boundCases {
		bound, err := ParseBound(c.bound)
		if err != nil {
			t.Fatalf("%q: %v", c.bound, err)
		}
		for want, versions := range map[bool]string{true: c.admits, false: c.excludes} {
			for version := range strings.FieldsSeq(versions) {
				if got := bound.Admits(semver.MustParse(version)); got != want {
					t.Errorf("%q admits %s: %v, want %v", c.bound, version, got, want)
				}
			}
		}
	}
}

var rejectedBounds = map[string]string{
	"1.6-1.9":    "a space on each side",
	"1.6 -1.9":   "a space on each side",
	"> 1.6":      "the only comparisons",
	"<=1.9":      "the only comparisons",
	"":           "a version is missing",
	"1.6,":       "a version is missing",
	"1.x":        `found "1.x"`,
	"^ 1.6":      `found "^ 1.6"`,
	"1.6.0-rc1":  `found "1.6.0-rc1"`,
	"0.0.0":      "0.0.0 is not a version",
	"<0":         "no version is below 0",
	"4294967296": "above the limit",
}

func TestRejectedBoundsSayWhy(t *testing.T) {
	for bound, want := range rejectedBounds {
		if _, err := ParseBound(bound); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", bound, err, want)
		}
	}
}

// FuzzParseBound checks that a comma is a union, whatever is on either side of it.
func FuzzParseBound(f *testing.F) {
	for _, c := range boundCases {
		f.Add(c.bound, uint8(1), uint8(6), uint8(0))
	}
	for bound := range rejectedBounds {
		f.Add(bound, uint8(0), uint8(0), uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, major, minor, patch uint8) {
		version := semver.New(uint64(major), uint64(minor), uint64(patch), "", "")
		partsValid, partAdmits := true, false
		for part := range strings.SplitSeq(text, ",") {
			bound, err := ParseBound(part)
			partsValid = partsValid && err == nil
			partAdmits = partAdmits || err == nil && bound.Admits(version)
		}
		whole, err := ParseBound(text)
		if (err == nil) != partsValid || err == nil && whole.Admits(version) != partAdmits {
			t.Errorf("%q differs from the union of its parts on %s (error: %v)", text, version, err)
		}
	})
}
