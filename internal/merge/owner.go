package merge

import (
	"slices"
	"strings"
)

// OwnerOf is the expected leg whose name, in some spelling, is in a file's path, or "".
// The name nearest the file wins, since a folder further up may have the files of every leg.
func OwnerOf(path string, expected []ExpectedProfile) string {
	tail := " "
	for _, segment := range slices.Backward(strings.Split(path, "/")) {
		tail = words(segment + tail)
		owner, longest := "", len("  ")
		for _, profile := range expected {
			name := strings.TrimPrefix(words(profile.Name), " julia")
			if len(name) > longest && strings.Contains(tail, name) {
				owner, longest = profile.Name, len(name)
			}
		}
		if owner != "" {
			return owner
		}
	}
	return ""
}

// words is the letters and digits of text, in lower case, with a space around each run of them.
func words(text string) string {
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), " ") + " "
}
