package plaintext

import (
	"slices"
	"strings"
)

// maxCompared is how many characters, from the end of a text, are compared.
const maxCompared = 200

// EditsToFind is how many letters of pattern must be changed, added or dropped to find it in text, whatever their case.
func EditsToFind(pattern, text string) int {
	wanted, letters := []rune(strings.ToLower(pattern)), []rune(strings.ToLower(text))
	wanted, letters = wanted[max(len(wanted)-maxCompared, 0):], letters[max(len(letters)-maxCompared, 0):]
	// A match may start and end anywhere in text, so the first row is all 0, and the least of the last counts.
	row := make([]int, len(letters)+1)
	for i, letter := range wanted {
		diagonal := row[0]
		row[0] = i + 1
		for k := range letters {
			if letters[k] != letter {
				diagonal++
			}
			diagonal, row[k+1] = row[k+1], min(diagonal, row[k]+1, row[k+1]+1)
		}
	}
	return slices.Min(row)
}
