package selection

import "testing"

func TestSelectorsAreDescribed(t *testing.T) {
	for want, flags := range map[string]Options{
		"":           {Shard: "1/2", AllowEmpty: true},
		":a in tags": {Filter: " :a in tags\n"},
		"--name 'a b' --tag x --skip-tag y --failed --filter true": {Filter: "true", Name: []string{"a b"}, Tag: []string{":x"}, SkipTag: []string{"y"}, Failed: true},
	} {
		if got := flags.describe(nil); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
