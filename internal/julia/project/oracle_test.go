package project_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/testjulia"
)

var (
	seed       = flag.Uint64("seed", 1, "seed of the generated bounds")
	boundCount = flag.Int("bounds", 4000, "how many bounds to compare with Pkg")
)

func TestBoundsAgreeWithPkg(t *testing.T) {
	generator := boundGenerator{rand.New(rand.NewPCG(*seed, 0))}
	bounds := make([]string, *boundCount)
	for i := range bounds {
		bounds[i] = generator.bound()
	}
	versions := versionGrid()
	for _, julia := range []string{"1.10", "1.12"} {
		t.Run(julia, func(t *testing.T) {
			t.Parallel()
			rejected := 0
			for i, want := range askPkg(t, julia, bounds, versions) {
				if got := answer(bounds[i], versions); got != want {
					t.Fatalf("%+q:\njlci: %s\nPkg:  %s", bounds[i], got, want)
				}
				if want == "rejected" {
					rejected++
				}
			}
			t.Logf("Pkg rejected %d of %d bounds", rejected, len(bounds))
			if rejected < len(bounds)/5 || rejected > len(bounds)*4/5 {
				t.Error("the generator writes too few valid or too few invalid bounds")
			}
		})
	}
}

// versionGrid has a version on each side of every number that the generator often writes.
func versionGrid() []string {
	versions := []string{"1.10.0-rc1", "2.0.0-DEV", "4294967295.0.0", "1.4294967295.0"}
	for major := range 4 {
		for _, minor := range []int{0, 1, 2, 3, 9, 10, 11} {
			for patch := range 4 {
				versions = append(versions, fmt.Sprintf("%d.%d.%d", major, minor, patch))
			}
		}
	}
	return versions
}

func answer(text string, versions []string) string {
	bound, err := project.ParseBound(text)
	if err != nil {
		return "rejected"
	}
	bits := []byte(strings.Repeat("0", len(versions)))
	for i, version := range versions {
		if bound.Admits(semver.MustParse(version)) {
			bits[i] = '1'
		}
	}
	return string(bits)
}

func askPkg(t *testing.T, julia string, bounds, versions []string) []string {
	var lines strings.Builder
	for _, bound := range bounds {
		fmt.Fprintf(&lines, "%x\n", bound)
	}
	dir := t.TempDir()
	testjulia.WriteFiles(t, dir, map[string]string{"bounds": lines.String()})
	args := []string{"--startup-file=no", "-O0", filepath.Join("testdata", "oracle.jl"), filepath.Join(dir, "bounds")}
	command := exec.CommandContext(t.Context(), testjulia.Path(t, julia), append(args, versions...)...)
	command.Env = testjulia.Env(testjulia.SharedDepot(t))
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	answers := strings.Fields(string(output))
	if err != nil || len(answers) != len(bounds) {
		t.Fatalf("%d answers for %d bounds: %v\n%s", len(answers), len(bounds), err, &stderr)
	}
	return answers
}

// boundGenerator writes bounds that are valid or nearly so.
type boundGenerator struct{ *rand.Rand }

func (g boundGenerator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// mostly picks from odd one time in twelve.
func (g boundGenerator) mostly(usual string, odd ...string) string {
	if g.IntN(12) == 0 {
		return g.pick(odd...)
	}
	return usual
}

func (g boundGenerator) space(usual string) string {
	return g.mostly(usual, "", " ", "  ", "\t", "\n", "\v", "\u0085", "\u00a0", "\u180e", "\u2028", "\u3000", "\u200b")
}

func (g boundGenerator) version() string {
	numbers := make([]string, 1+g.IntN(3))
	for i := range numbers {
		numbers[i] = g.mostly(g.pick("0", "0", "1", "1", "2", "10"), "01", "00", "3", "9", "4294967295", "4294967296", "99999999999999999999")
	}
	return g.mostly("", "v", "v", "vv") + strings.Join(numbers, ".")
}

func (g boundGenerator) specifier() string {
	switch g.IntN(3) {
	case 0:
		return g.pick("", "", "^", "~") + g.version()
	case 1:
		return g.mostly(g.pick("=", "<", ">=", "≥"), ">", "<=", "≤", "==") + g.space(g.pick("", " ")) + g.version()
	}
	return g.version() + g.space(" ") + "-" + g.space(" ") + g.version()
}

func (g boundGenerator) bound() string {
	specifiers := make([]string, 1+g.IntN(3))
	for i := range specifiers {
		specifiers[i] = g.space(g.pick("", " ")) + g.specifier() + g.space("")
	}
	text := []rune(strings.Join(specifiers, ","))
	if g.IntN(4) == 0 {
		at := g.IntN(len(text))
		typo := g.pick("", ".", ".1", ",", " ", "-", "*", "x", "+", "^", "~", "=", "٣", "-rc1")
		text = slices.Replace(text, at, at+g.IntN(2), []rune(typo)...)
	}
	return string(text)
}
