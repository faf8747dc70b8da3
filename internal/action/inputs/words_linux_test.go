package inputs

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestWordsAreSplitAsBashSplitsThem(t *testing.T) {
	for _, text := range []string{
		`a  b`, `--name="a b" 'c "d"' e\ f`, "a\n\tb\n", "a \\\n b", `'' ""`, `'$HOME' \$x "\$y" "end$" "a$'"`, `"a\b" 'a\b' a\b`,
		"a #b 'c\nd e#f", `-s "-screen 0 1024x768x24"`, `é "it's"`,
	} {
		output, err := exec.CommandContext(t.Context(), "bash", "-c", "words=( "+text+"\n); printf '%s\\0' \"${words[@]}\"").Output()
		if err != nil {
			t.Fatal(text, err)
		}
		want := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
		if got, err := splitWords(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
}
