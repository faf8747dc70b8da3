package migrate

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// Short names for variants, from the settings that tell them apart.

const (
	threadsKey = variablePrefix + "JULIA_NUM_THREADS"
	// maxWord and maxName leave room for a number, within the 40 characters that a name may have.
	maxWord, maxName = 24, 34
)

var (
	notInName  = regexp.MustCompile(`[^a-z0-9]+`)
	groupLike  = regexp.MustCompile(`(?i)group|suite|testset`)
	sourceFile = regexp.MustCompile(`\.jl\b`)
)

func nameVariants(variants []*variant) {
	all := map[string]string{}
	for _, v := range variants {
		maps.Copy(all, v.settings)
	}
	keys := slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Or(rankOf(a)-rankOf(b), cmp.Compare(a, b)) })
	taken := map[string]bool{result.PlainVariant: true}
	for _, v := range variants {
		if v.isPlain {
			continue
		}
		name := cmp.Or(shorten(strings.Join(wordsFor(v, variants, keys), "-"), maxName), "default")
		v.Name = name
		for number := 2; taken[v.Name]; number++ {
			v.Name = name + "-" + strconv.Itoa(number)
		}
		taken[v.Name] = true
	}
}

// rankOf puts first the keys that say most about a variant.
func rankOf(key string) int {
	return slices.Index([]bool{key == downstreamKey, key == resolveKey, groupLike.MatchString(key), key == "test_args", key == threadsKey, true}, true)
}

// wordsFor has a word for each key that tells v from a variant that the earlier keys did not.
func wordsFor(v *variant, alike []*variant, keys []string) (words []string) {
	first := ""
	for _, key := range keys {
		value, has := v.settings[key]
		before := len(alike)
		alike = where(alike, func(other *variant) bool {
			otherValue, otherHas := other.settings[key]
			return otherValue == value && otherHas == has
		})
		if word := wordFor(key, value); word != "" {
			if first = cmp.Or(first, word); len(alike) < before {
				words = append(words, word)
			}
		}
	}
	if len(words) == 0 {
		return []string{first}
	}
	return words
}

func wordFor(key, value string) string {
	name, word := strings.TrimPrefix(strings.TrimPrefix(key, variablePrefix), "JULIA_"), value
	switch {
	case value == "":
	case key == downstreamKey:
		address, _, _ := strings.Cut(value, "#")
		return shorten(strings.TrimSuffix(path.Base(address), ".jl"), maxName)
	case key == threadsKey:
		word = "threads-" + value
	case strings.EqualFold(value, "true"):
		word = name
	case strings.EqualFold(value, "false"):
		word = "no-" + name
	case groupLike.MatchString(key) && strings.Trim(value, "0123456789") == "":
		word = "group-" + value
	case key != resolveKey && key != "test_args" && !groupLike.MatchString(key):
		word = shorten(name, maxWord/2) + "-" + value
	}
	return shorten(sourceFile.ReplaceAllString(word, ""), maxWord)
}

// shorten keeps letters and digits, and cuts between words where it can.
func shorten(text string, most int) string {
	text = strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-")
	if len(text) <= most {
		return text
	}
	if at := strings.LastIndex(text[:most+1], "-"); at > 0 {
		return text[:at]
	}
	return text[:most]
}
