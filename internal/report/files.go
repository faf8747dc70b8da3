package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// admit lists every file and returns those that count: not a copy of another, and not replaced by a later attempt.
func (r *Report) admit(files []File) []File {
	// Of two identical files, the one that must pass is kept.
	files = slices.SortedFunc(slices.Values(files), func(a, b File) int {
		return cmp.Or(falseFirst(a.AllowFailure, b.AllowFailure), cmp.Compare(a.Path, b.Path), cmp.Compare(a.SHA256, b.SHA256))
	})
	latest := map[string]File{}
	for _, file := range files {
		if key := legsKey(file); key != "" && attempt(file) > attempt(latest[key]) {
			latest[key] = file
		}
	}
	var counted []File
	originals := map[string]string{}
	for _, file := range files {
		listed := ListedFile{Path: file.Path, Size: file.Size, SHA256: file.SHA256, Kind: file.Kind}
		newer, content := latest[legsKey(file)], contentKey(file)
		switch original, copied := originals[content]; {
		case file.Err != nil:
			listed.Remark = "unreadable"
			counted = append(counted, file)
		case file.Notice != "":
			listed.Remark = "not used"
			r.Notices = append(r.Notices, file.Path+": "+file.Notice)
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
			r.Files = append(r.Files, listed)
		}
	}
	return counted
}

// contentKey is equal for identical files. The same JUnit from two legs is two results, since its folder says whose it is.
func contentKey(file File) string {
	if file.Kind == KindJUnit && file.Result != nil && len(file.Result.Items) > 0 && len(file.Result.Items[0].Profiles) > 0 {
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
		key := fmt.Sprintf("%q", []string{string(file.Kind), leg.Name, leg.JuliaVersion, leg.OS, leg.Arch, leg.Path})
		if leg.Shard != nil {
			key += fmt.Sprintf("%d/%d", leg.Shard.Index, leg.Shard.Count)
		}
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return strings.Join(keys, "")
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

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// merge combines the files that count, and records in the result what was expected and did not come.
func merge(files []File, in Input) *result.Result {
	absent := &result.Result{}
	said := map[string]bool{}
	for _, expected := range in.Expected {
		leg := result.NamedLeg(expected.Name)
		leg.Missing = true
		if expected.AllowFailure != nil {
			leg.AllowFailure, said[leg.Name] = *expected.AllowFailure, *expected.AllowFailure
		}
		if expected.Shards > 1 {
			leg.Shard = &result.Shard{Count: expected.Shards}
		}
		absent.Legs = append(absent.Legs, leg)
	}
	results := []*result.Result{absent}
	for _, file := range files {
		switch {
		case file.Err != nil:
			allowed, known := said[OwnerOf(file.Path, in.Expected)]
			absent.Unreadable = append(absent.Unreadable,
				result.Diagnostic{URI: file.Path, Message: file.Err.Error(), AllowFailure: allowed || !known && file.AllowFailure})
		case file.Result != nil:
			adopted := result.Adopt(file.Result, in.Workspace)
			settleAllowFailure(adopted, said, file.AllowFailure)
			results = append(results, adopted)
		}
	}
	lendIDs(results)
	return result.Merge(results...)
}

// settleAllowFailure asks expected-profiles, then the file's folder, then the leg itself.
func settleAllowFailure(r *result.Result, said map[string]bool, folder bool) {
	all, revoked := len(r.Legs) > 0 || folder, false
	for i := range r.Legs {
		leg := &r.Legs[i]
		allowed, known := said[leg.Name]
		if !known {
			allowed = folder || leg.AllowFailure
		}
		revoked = revoked || leg.AllowFailure && !allowed
		leg.AllowFailure = allowed
		all = all && allowed
	}
	r.DefinitionErrors = slices.Clone(r.DefinitionErrors)
	for i := range r.DefinitionErrors {
		d := &r.DefinitionErrors[i]
		d.AllowFailure = all || d.AllowFailure && !revoked
	}
}

// OwnerOf tells whose a file is from its path, which holds its leg's name in some spelling. It is "" if nobody's.
func OwnerOf(path string, expected []ExpectedProfile) string {
	owner, longest := "", 0
	path = words(path)
	for _, profile := range expected {
		name := strings.TrimPrefix(words(profile.Name), " julia")
		if len(name) > max(longest, 2) && strings.Contains(path, name) {
			owner, longest = profile.Name, len(name)
		}
	}
	return owner
}

// words is the letters and digits of text, in lower case, with a space around each run of them.
func words(text string) string {
	return " " + strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), " ") + " "
}

// lendIDs gives an item that has no id the one that other files have for its path and name, if they have just one.
func lendIDs(results []*result.Result) {
	lacksID := func(item result.Item) bool { return item.ID == "" }
	if !slices.ContainsFunc(results, func(r *result.Result) bool { return slices.ContainsFunc(r.Items, lacksID) }) {
		return
	}
	type key struct{ path, name string }
	ids := map[key]string{}
	for _, r := range results {
		roots := result.RootsOf(r.Legs)
		for _, item := range r.Items {
			if item.ID == "" {
				continue
			}
			path, _ := roots.Relative(item.URI)
			k := key{path, item.Name}
			if id, seen := ids[k]; !seen {
				ids[k] = item.ID
			} else if id != item.ID {
				ids[k] = ""
			}
		}
	}
	for _, r := range results {
		if len(ids) == 0 || !slices.ContainsFunc(r.Items, lacksID) {
			continue
		}
		roots := result.RootsOf(r.Legs)
		r.Items = slices.Clone(r.Items)
		for i := range r.Items {
			if item := &r.Items[i]; item.ID == "" {
				path, _ := roots.Relative(item.URI)
				item.ID = ids[key{path, item.Name}]
			}
		}
	}
}
