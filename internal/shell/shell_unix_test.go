//go:build unix

package shell

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestShellsReadBackEveryWord(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := append(strings.Split("a1 '\"\\$`!#&|;<>(){}[]*?~=,%@^’é\t\n", ""), "$(exit 3)")
	var quoted, want []string
	for range 2000 {
		word := []string{"", "--flag=", "--env=A="}[random.IntN(3)]
		for range random.IntN(8) {
			word += pieces[random.IntN(len(pieces))]
		}
		quoted, want = append(quoted, Portable.Quote(word)), append(want, word)
	}
	for _, shell := range []string{"sh", "bash"} {
		cmd := exec.CommandContext(t.Context(), shell, "-c", `printf '%s\0' `+strings.Join(quoted, " "))
		output, err := cmd.Output()
		if got := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00"); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s read other words: %v", shell, err)
		}
	}
}
