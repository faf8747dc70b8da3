package result

import "fmt"

// Plural is a count with its noun, which takes an s unless the count is 1.
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
