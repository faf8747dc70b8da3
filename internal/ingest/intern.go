package ingest

import (
	"unique"

	"github.com/jlci/jlci/internal/result"
)

// interner makes the names that every leg repeats share their memory. It keeps the handles of the previous file, item by item:
// unique forgets a value that has no handle, and legs mostly list the same items in the same order, which spares the look-up.
type interner struct {
	items           []itemHandles
	profile, status unique.Handle[string]
}

type itemHandles struct {
	name, uri, id, job, jobURI unique.Handle[string]
}

func (in *interner) intern(r *result.Result) {
	if r == nil {
		return
	}
	in.items = append(in.items, make([]itemHandles, max(len(r.Items)-len(in.items), 0))...)
	for i := range r.Items {
		item, previous := &r.Items[i], &in.items[i]
		item.Name, item.URI, item.ID = intern(item.Name, &previous.name), intern(item.URI, &previous.uri), intern(item.ID, &previous.id)
		if item.Job != "" {
			item.Job, item.JobURI = intern(item.Job, &previous.job), intern(item.JobURI, &previous.jobURI)
		}
		for k := range item.Profiles {
			outcome := &item.Profiles[k]
			outcome.ProfileName = intern(outcome.ProfileName, &in.profile)
			outcome.Status = result.Status(intern(string(outcome.Status), &in.status))
		}
	}
}

// intern is the shared copy of text. It leaves its handle in previous.
func intern(text string, previous *unique.Handle[string]) string {
	if *previous == (unique.Handle[string]{}) || previous.Value() != text {
		*previous = unique.Make(text)
	}
	return previous.Value()
}
