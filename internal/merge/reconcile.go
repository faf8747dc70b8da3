package merge

import (
	"fmt"
	"slices"

	"github.com/jlci/jlci/internal/ingest"
)

// maxNotices is how many unused files get a notice each.
const maxNotices = 5

// File is a file that has been read, with what comparing it to the others showed.
type File struct {
	ingest.File
	// Remark is why the file adds nothing, where that is normal and deserves no notice.
	Remark string
}

// Reconcile compares the files that a search found, and returns them ready for Files. It drops the content of those that
// duplicate others, and gives each JUnit file its Result. It fails if one of the report's outputs would replace an input.
// It may take duplicated coverage out of found's results.
func Reconcile(found []ingest.File, options Options) ([]File, error) {
	files := make([]*File, len(found))
	for i := range found {
		files[i] = &File{File: found[i]}
	}
	inputs, outputs := splitOutputs(files)
	dropDuplicateFormats(inputs)
	dropAlreadyMerged(inputs, options.Workspace)
	assignJUnitLegs(inputs, options.Expected)
	if err := ignoreOutputs(outputs, inputs, options.Workspace); err != nil {
		return nil, err
	}
	for _, file := range files {
		file.Cases = nil // Its Result has them now.
	}
	return condenseNotices(files), nil
}

// condenseNotices puts the unused files last. Past the first few, the rest share one notice.
func condenseNotices(files []*File) []File {
	var used, unused []File
	for _, file := range files {
		if file.Notice == "" {
			used = append(used, *file)
		} else {
			unused = append(unused, *file)
		}
	}
	if rest := len(unused) - maxNotices; rest > 1 {
		unused = append(unused[:maxNotices], File{File: ingest.File{
			Path:   fmt.Sprintf("%s and %d more", unused[maxNotices].Path, rest-1),
			Notice: "they are not input for this report either",
		}})
	}
	return slices.Concat(used, unused)
}
