package format

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	"github.com/jlci/jlci/internal/result"
)

func writeResults(w io.Writer, document *Document, options Options) error {
	r := *document.Result
	r.Merged = options.Marked
	r.DefinitionErrors, r.Warnings, r.Legs = orEmpty(r.DefinitionErrors), orEmpty(r.Warnings), orEmpty(r.Legs)
	if r.ProcessOutputs == nil {
		r.ProcessOutputs = map[string]string{}
	}
	if len(r.Coverage) == 0 {
		r.Coverage = nil
	}
	items := r.Items
	r.Items = []result.Item{}
	return writeJSONWithList(w, options, r, "testitems", len(items), func(i int) any {
		item := items[i]
		item.Tags = orEmpty(item.Tags)
		item.Profiles = append([]result.Outcome{}, item.Profiles...)
		for p := range item.Profiles {
			item.Profiles[p].EarlierAttempts = orEmpty(item.Profiles[p].EarlierAttempts)
		}
		return item
	})
}

// orEmpty makes a list that JSON writes as [] and not as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// writeJSONWithList writes object, whose key holds an empty list, with count elements in that list.
// They are encoded one at a time, so that memory follows the largest element and not the whole file.
func writeJSONWithList(w io.Writer, options Options, object any, key string, count int, element func(int) any) error {
	indent, colon, beforeElement, afterList := "  ", ": ", "\n    ", "\n  "
	if options.Compact {
		indent, colon, beforeElement, afterList = "", ":", "", ""
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(object); err != nil {
		return err
	}
	// Text cannot imitate this, since a quote in a string is escaped.
	opening := `"` + key + `"` + colon + "["
	head, tail, _ := bytes.Cut(bytes.Clone(encoded.Bytes()), []byte(opening))
	out := bufio.NewWriter(w)
	out.Write(head)
	out.WriteString(opening)
	encoder.SetIndent(indent+indent, indent)
	for i := range count {
		encoded.Reset()
		if err := encoder.Encode(element(i)); err != nil {
			return err
		}
		out.WriteString(beforeElement)
		out.Write(bytes.TrimSuffix(encoded.Bytes(), []byte("\n")))
		if i < count-1 {
			out.WriteByte(',')
		} else {
			out.WriteString(afterList)
		}
	}
	out.Write(tail)
	return out.Flush()
}
