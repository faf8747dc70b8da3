package secret

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	masker := FromEnv([]string{
		"GH_TOKEN=abcdefgh", "My_Secret_2=efghijkl", "DB_PASSWORD=pa$$\"word\n", "SSH_KEY=line one\nline two",
		"SHORT_TOKEN=1234567", "KEYBOARD=qwertyuiop", "MONKEY=chimpanzee",
	})
	for text, want := range map[string]string{
		"a abcdefgh b abcdefgh":         "a *** b ***",
		"abcdefghijkl overlaps":         "*** overlaps",
		`pa$$"word and "pa\$\$\"word"`:  `*** and "***"`,
		"line one\nline two":            "***",
		"1234567 qwertyuiop chimpanzee": "1234567 qwertyuiop chimpanzee",
		"┌ line one\n└ line two":        "┌ ***\n└ ***",
		"abcdefg":                       "abcdefg",
	} {
		if got := masker.Mask(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestHowTextIsSplitDoesNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "ab"[random.IntN(2)]
		}
		return string(letters)
	}
	for range 2000 {
		first, second := word(8), word(8+random.IntN(4))
		masker := FromEnv([]string{"A_TOKEN=" + first, "B_TOKEN=" + second})
		text := word(random.IntN(30)) + first + word(random.IntN(3)) + second + word(random.IntN(30))
		var streamed []byte
		stream := masker.Stream()
		for rest := text; rest != ""; {
			size := 1 + random.IntN(min(len(rest), 12))
			streamed, rest = append(streamed, stream.Next([]byte(rest[:size]))...), rest[size:]
		}
		got := string(append(streamed, stream.Flush()...))
		if got != masker.Mask(text) || strings.Contains(got, first) || strings.Contains(got, second) {
			t.Fatalf("%s with %s and %s: in pieces %s, whole %s", text, first, second, got, masker.Mask(text))
		}
	}
}
