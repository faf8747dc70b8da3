package merge

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

var outputSuffix = regexp.MustCompile(` #[0-9a-f]{12}$`)

// mergeProcessOutputs keeps every process's output. Where different texts share an id, each id gains a digest of its text.
func mergeProcessOutputs(results []*result.Result) map[string]string {
	texts := map[string][]string{}
	for _, r := range results {
		for id, text := range r.ProcessOutputs {
			id = outputSuffix.ReplaceAllString(id, "")
			texts[id] = append(texts[id], text)
		}
	}
	merged := map[string]string{}
	for id, all := range texts {
		slices.Sort(all)
		if all = slices.Compact(all); len(all) == 1 {
			merged[id] = all[0]
			continue
		}
		for _, text := range all {
			digest := sha256.Sum256([]byte(text))
			merged[fmt.Sprintf("%s #%x", id, digest[:6])] = text
		}
	}
	return merged
}

// mergeProcessOrders needs no labels, since each run names its processes at random.
func mergeProcessOrders(results []*result.Result) map[string][]string {
	var merged map[string][]string
	for _, r := range results {
		for process, order := range r.ProcessOrders {
			if merged == nil {
				merged = map[string][]string{}
			}
			if slices.Compare(order, merged[process]) > 0 {
				merged[process] = order
			}
		}
	}
	return merged
}
