package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jlci/jlci/internal/command/commandtest"
	"github.com/jlci/jlci/internal/matrix"
)

var onLinuxAndWindows = strings.Fields("--with include-linux-x86=false --with include-windows-x86=false --with include-macos-x64=false --with include-macos-aarch64=false")

func (s *matrixSite) rows(args ...string) (rows []matrix.Row, stderr string) {
	s.t.Helper()
	stdout, stderr, code := s.jlci(append([]string{"matrix", s.dir, "--format", "json"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &rows); err != nil || code != 0 {
		s.t.Fatalf("%q: exit %d, %v\n%s", args, code, err, stderr)
	}
	return rows, stderr
}

// brief has the minor version, the system and the variant of each leg, with ? after one that may fail.
func brief(rows []matrix.Row) string {
	var legs []string
	for _, row := range rows {
		version, system := row.Version, row.Platform[:1]
		if dot := strings.LastIndex(version, "."); dot > 0 {
			version = version[:dot]
		}
		legs = append(legs, version+system+strings.TrimSuffix(":"+row.Variant, ":")+row.Shard+map[bool]string{true: "?"}[row.AllowFailure])
	}
	return strings.Join(legs, " ")
}

func TestVariantsAndNamedVersionsInTheMatrix(t *testing.T) {
	site := newMatrixSite(t, "1.10")
	for _, c := range []struct{ file, with, want string }{
		{"", "", "1.10l 1.10w 1.12l 1.12w"},
		{"[jlci]\nworkers = 2", "", "1.10l 1.10w 1.12l 1.12w"},
		{"[jlci.variants.t]", "", "1.10l 1.10w 1.12l 1.12w 1.10l:t 1.10w:t 1.12l:t 1.12w:t"},
		{"[jlci]\nplain = false\n[jlci.variants.t]\nlegs = ['*~x64:ubuntu-*']\nallow-failure = ['lts']", "", "1.10l:t? 1.12l:t"},
		{"[jlci]\nlegs = 'min'\n[jlci.variants.t]\nlegs = 'release:windows-*'\nshards = 2", "", "1.10l 1.10w 1.12w:t1/2 1.12w:t2/2"},
		{"[jlci]\nversions = ['1.11', 'nightly']\nexclude = ['*:windows-*', 'lts']", "", "1.11l 1.12l nightlyl?"},
		{"[jlci]\nversions = '1.11'\nexclude = '*:windows-*'", "exclude=none", "1.10l 1.10w 1.11l 1.11w 1.12l 1.12w"},
		{"[jlci]\nversions = '1.11'\nexclude = '*:windows-*'", "versions=lts", "1.10l 1.12l"},
		{"[jlci]\nexclude = '*:windows-*'\n[jlci.variants.t]\nversions = '1.11'\nexclude = 'min'", "", "1.10l 1.12l 1.11l:t 1.12l:t"},
		{"[jlci]\nlegs = '1.12:ubuntu-*'\nallow-failure = true\n[jlci.variants.t]\nlegs = '1.12:ubuntu-*'\nallow-failure = false", "", "1.12l? 1.12l:t"},
		{"[jlci]\nlegs = '1.12:ubuntu-*'\nallow-failure = true\nshards = 3", "allow-failure=none shards=1", "1.12l"},
	} {
		site.write("JuliaTestItems.toml", c.file)
		args := append([]string{}, onLinuxAndWindows...)
		for input := range strings.FieldsSeq(c.with) {
			args = append(args, "--with", input)
		}
		if rows, stderr := site.rows(args...); brief(rows) != c.want || stderr != "" {
			t.Errorf("%q with %q: got %s, want %s\n%s", c.file, c.with, brief(rows), c.want, stderr)
		}
	}
}

func TestAVariantLeavesThePlainLegsAsTheyWere(t *testing.T) {
	site := newMatrixSite(t, "1.6")
	before, _ := site.rows()
	site.write("JuliaTestItems.toml", "[jlci.variants.t]\nlegs = '1.6~x86:windows-*'\ntimeout-minutes = 30\n")
	after, _ := site.rows()
	want := append(slices.Clone(before), matrix.Row{
		Name: "Julia 1.6.7~x86:windows-latest [t]", JobName: "Julia 1.6.7~x86:windows-latest [t]", Slug: "julia-1.6.7-windows-x86-t", OS: "windows-latest",
		Channel: "1.6.7~x86", Version: "1.6.7", Arch: "x86", Platform: "windows-x86", Variant: "t", TimeoutMinutes: 30,
	})
	if diff := cmp.Diff(want, after, cmp.AllowUnexported(matrix.Row{})); diff != "" {
		t.Error(diff)
	}
}

func TestTheMatrixExplainsItsSettings(t *testing.T) {
	site := newMatrixSite(t, "1.10")
	site.write("JuliaTestItems.toml", "[jlci]\nversions = ['1.11', '1.6']\nexclude = ['*~x86']\n[jlci.variants.gpu]\nlegs = ['*:big-gpu']\n")
	stdout, stderr, _ := site.jlci("matrix", site.dir)
	commandtest.WantMentions(t, stdout, "in versions\n", `exclude has "*~x86"`, `its legs are "*:big-gpu"`)
	commandtest.WantMentions(t, stderr, "JuliaTestItems.toml:2: versions has 1.6, which is outside the package's julia bound",
		"JuliaTestItems.toml:5: The variant gpu has no leg in this matrix", `legs: "*:big-gpu" can match no leg`)
	// A pattern chooses among the workflow's runners, and cannot name another.
	if rows, _ := site.rows(); strings.Contains(brief(rows), "gpu") {
		t.Errorf("got %s", brief(rows))
	}

	site.write("JuliaTestItems.toml", "[jlci]\nplain = false\n[jlci.variants.t]\nallow-failure = true\n")
	_, stderr = site.rows()
	commandtest.WantMentions(t, stderr, "JuliaTestItems.toml:4: Every leg may fail")

	site.write("JuliaTestItems.toml", "[jlci]\nlegs = '1.11'\n[jlci.variants.t]\n")
	site.write(".github/workflows/ci.yml", commandtest.CallerWith())
	_, stderr, _ = site.jlci("matrix", site.dir)
	commandtest.WantMentions(t, stderr, "JuliaTestItems.toml:2: The variant plain has no leg", "without the inputs of your workflow; for those, add --workflow ")

	site.write("JuliaTestItems.toml", "[jlci]\nplain = false\n")
	site.wantRefusal("JuliaTestItems.toml:2: the legs without a variant are turned off, and there is no variant", "matrix", site.dir)
	site.write("JuliaTestItems.toml", "[jlci]\nversions = '1.99'\n")
	site.wantRefusal("JuliaTestItems.toml:2: versions has 1.99, which is not a released Julia", "matrix", site.dir)
	site.write("JuliaTestItems.toml", "[jlci.variants.a]\nshards = 20\n[jlci.variants.b]\n")
	site.wantRefusal("the matrix has 264 legs and GitHub allows 256: 12 legs + 12 legs of a × 20 shards + 12 legs of b = 264", "matrix", site.dir)
}
