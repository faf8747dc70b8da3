package inputs

import (
	"strings"
	"testing"
)

func TestJuliaRuntestsInputsAreAcceptedWithItsDefaults(t *testing.T) {
	defaults := given{
		"check_bounds": "yes", "coverage": "true", "depwarn": "yes", "force_latest_compatible_version": "auto", "inline": "yes", "prefix": "",
		"project": "@.", "annotate": "false", "compiled_modules": "yes", "allow_reresolve": "true", "test_args": "",
	}
	for _, surface := range []*Surface{RunTestItems, Root, Workflow} {
		if _, err := surface.Resolve(defaults, nil, Main); err != nil {
			t.Error(err)
		}
	}
}

func TestTwoNamesForOneSetting(t *testing.T) {
	for _, c := range []struct {
		surface       *Surface
		own, workflow given
		name, want    string
	}{
		{Root, given{"check-bounds": "yes", "check_bounds": "No"}, nil, "check-bounds", "no"},
		{Root, given{"check-bounds": "auto", "check_bounds": "auto"}, nil, "check-bounds", "auto"},
		{Root, given{"check-bounds": "auto", "check_bounds": "yes"}, nil, "error", "give only one"},
		{Root, given{"annotations": "true", "annotate": "false"}, nil, "annotations", "false"},
		{Root, given{"annotations": "false", "annotate": "true"}, nil, "error", "give only one"},
		{Root, given{"test-path": ".", "project": "./lib/A/Project.toml"}, nil, "test-path", "lib/A"},
		{Root, given{"test-path": "lib/A/", "project": "lib/A"}, nil, "test-path", "lib/A"},
		{Root, given{"test-path": "lib/A", "project": "@."}, nil, "test-path", "lib/A"},
		{Root, given{"test-path": "lib/A", "project": "lib/B"}, nil, "error", "give only one"},
		{Root, given{"project": "@v1.10"}, nil, "error", "a package's folder"},
		{Root, given{"inline": "false"}, nil, "error", "yes or no"},
		{RunTestItems, nil, given{"force_latest_compatible_version": "true"}, "force-latest-compatible-version", "true"},
		{RunTestItems, given{"annotations": "false"}, given{"annotate": "true"}, "annotations", "false"},
		{BuildMatrix, nil, given{"project-path": ".", "project": "lib/A"}, "project-path", "lib/A"},
		{BuildMatrix, nil, given{"check-bounds": "auto", "check_bounds": "no"}, "error", "give only one"},
	} {
		values, err := c.surface.Resolve(c.own, c.workflow, Main)
		if c.name == "error" && (err == nil || !strings.Contains(err.Error(), c.want)) || c.name != "error" && values[c.name] != c.want {
			t.Errorf("%v %v: got %q, %v; want %q", c.own, c.workflow, values[c.name], err, c.want)
		}
	}
}

func TestWordsThatAShellWouldEvaluateAreRefused(t *testing.T) {
	for _, text := range []string{`$HOME`, `a "${B}"`, `"it's $(x)'"`, "`x`", `$'\n'`, `'open`, `"open`, `end\`} {
		if words, err := splitWords(text); err == nil {
			t.Errorf("%s gave %q", text, words)
		}
	}
}
