package ingest

import (
	"unique"

	"github.com/jlci/jlci/internal/result"
)

// interner makes the names that every leg repeats share their memory. It keeps the handles of the
// last results that it saw, because unique forgets a value once no handle to it is left.
type interner struct {
	handles []unique.Handle[string]
}

func (in *interner) intern(r *result.Result) {
	if r == nil || len(r.Items) == 0 {
		return
	}
	in.handles = in.handles[:0]
	// Neighbouring items mostly agree in these, which spares the look-up.
	var uri, profile, status string
	for i := range r.Items {
		item := &r.Items[i]
		item.Name, item.ID, item.URI = in.one(item.Name), in.one(item.ID), in.repeated(item.URI, &uri)
		for k := range item.Profiles {
			outcome := &item.Profiles[k]
			outcome.ProfileName = in.repeated(outcome.ProfileName, &profile)
			outcome.Status = result.Status(in.repeated(string(outcome.Status), &status))
		}
	}
}

func (in *interner) one(text string) string {
	handle := unique.Make(text)
	in.handles = append(in.handles, handle)
	return handle.Value()
}

func (in *interner) repeated(text string, previous *string) string {
	if text != *previous {
		*previous = in.one(text)
	}
	return *previous
}
