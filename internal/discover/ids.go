package discover

import (
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/suite"
)

// idPrefix is what the ids of a file's items start with.
func idPrefix(p *suite.Package, file string) string {
	return p.Name + "@" + strings.ToLower(p.UUID[:min(len(p.UUID), 8)]) + "/" + pathInPackage(p, file) + "::"
}

// numberRepeatedIDs ends the ids that several items share with #1, #2 and so on, skipping any id that is taken.
func numberRepeatedIDs(items []*suite.Job) {
	uses := make(map[string]int, len(items))
	for _, item := range items {
		uses[item.ID]++
	}
	if len(uses) == len(items) {
		return
	}
	lastNumber := map[string]int{}
	for _, item := range items {
		for shared := item.ID; uses[shared] > 1 && uses[item.ID] > 0; {
			lastNumber[shared]++
			item.ID = shared + "#" + strconv.Itoa(lastNumber[shared])
		}
	}
}

// scriptID is the id of a package's script. If an item has that id, or one that a test set of the script could get, the item keeps it.
func scriptID(p *suite.Package, others []*suite.Job) string {
	plain := idPrefix(p, runtestsFile(p)) + suite.ScriptName
	taken := map[string]bool{}
	for _, job := range others {
		if strings.HasPrefix(job.ID, plain) {
			suffix, _, _ := strings.Cut(job.ID[len(plain):], " / ")
			taken[suffix] = true
		}
	}
	suffix := ""
	for number := 2; taken[suffix]; number++ {
		suffix = "#" + strconv.Itoa(number)
	}
	return plain + suffix
}
