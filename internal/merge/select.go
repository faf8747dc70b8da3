package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/result"
)

// ListedFile is a file that was looked at, and what came of it.
type ListedFile struct {
	Path   string
	Size   int64
	SHA256 string
	Kind   ingest.Kind
	// Remark says why the file does not count, if it does not.
	Remark string
}

// selectFiles lists every file and returns those that count: not a copy of another, and not replaced by a later attempt.
func (m *Merged) selectFiles(files []File) []File {
	// Of two identical files, the one that must pass is kept.
	files = slices.SortedFunc(slices.Values(files), func(a, b File) int {
		return cmp.Or(compareBools(a.AllowFailure, b.AllowFailure), cmp.Compare(a.Path, b.Path), cmp.Compare(a.SHA256, b.SHA256))
	})
	latest := map[string]File{}
	for _, file := range files {
		for _, key := range []string{legsKey(file), nameKey(file)} {
			if key != "" && attempt(file) > attempt(latest[key]) {
				latest[key] = file
			}
		}
	}
	var counted []File
	originals := map[string]string{}
	for _, file := range files {
		listed := ListedFile{Path: file.Path, Size: file.Size, SHA256: file.SHA256, Kind: file.Kind}
		newer, content := latest[legsKey(file)], contentKey(file)
		if neverStarted(file) {
			newer = latest[cmp.Or(nameKey(file), legsKey(file))]
		}
		switch original, copied := originals[content]; {
		case file.Err != nil:
			listed.Remark = "unreadable"
			counted = append(counted, file)
		case file.Notice != "":
			listed.Remark = "not used"
			m.Notices = append(m.Notices, file.Path+": "+file.Notice)
		case file.Remark != "":
			listed.Remark = file.Remark
		case attempt(newer) > attempt(file):
			listed.Remark = fmt.Sprintf("replaced by attempt %d in %s", attempt(newer), newer.Path)
		case copied && file.SHA256 != "":
			listed.Remark = "identical to " + original
		default:
			originals[content] = file.Path
			counted = append(counted, file)
		}
		if file.Path != "" {
			m.Files = append(m.Files, listed)
		}
	}
	return counted
}

// contentKey is equal for identical files. The same JUnit from two legs is two results, since its folder decides its leg.
func contentKey(file File) string {
	if file.Kind == ingest.KindJUnit && file.Result != nil && len(file.Result.Items) > 0 && len(file.Result.Items[0].Profiles) > 0 {
		return file.SHA256 + file.Result.Items[0].Profiles[0].ProfileName
	}
	return file.SHA256
}

// legsKey is equal for files that are attempts at the same work. It is empty for a file that names no leg.
func legsKey(file File) string {
	if file.Result == nil {
		return ""
	}
	var keys []string
	for _, leg := range file.Result.Legs {
		key := fmt.Sprintf("%q", []string{string(file.Kind), leg.Name, leg.JuliaVersion, leg.OS, leg.Arch, leg.Path, leg.Filter})
		if leg.Shard != nil {
			key += fmt.Sprintf("%d/%d", leg.Shard.Index, leg.Shard.Count)
		}
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return strings.Join(keys, "")
}

// neverStarted is true of the file of a leg that failed before it had found its Julia, its folder and its shard.
func neverStarted(file File) bool {
	r := file.Result
	return r != nil && len(r.Items) == 0 && len(r.Legs) == 1 && !r.Legs[0].Complete && r.Legs[0].Path == ""
}

// nameKey replaces legsKey where only a leg's name is known. It is empty unless that name spells out
// the Julia and the platform: any number of jobs may be called Default.
func nameKey(file File) string {
	if file.Kind != ingest.KindResults || file.Result == nil || len(file.Result.Legs) != 1 {
		return ""
	}
	leg := result.NamedLeg(file.Result.Legs[0].Name)
	if leg.JuliaVersion == "" {
		return ""
	}
	return leg.Name
}

func attempt(file File) int {
	highest := 0
	if file.Result != nil {
		for _, leg := range file.Result.Legs {
			highest = max(highest, leg.RunAttempt)
		}
	}
	return highest
}
