package ingest

import (
	"sync"

	"github.com/jlci/jlci/internal/result"
)

// sharedText keeps one copy of the names that every leg repeats.
type sharedText struct {
	mutex sync.Mutex
	seen  map[string]string
}

func newSharedText() *sharedText {
	return &sharedText{seen: map[string]string{}}
}

func (s *sharedText) share(r *result.Result) {
	if r == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i := range r.Items {
		item := &r.Items[i]
		item.Name, item.URI, item.ID = s.one(item.Name), s.one(item.URI), s.one(item.ID)
		for k := range item.Profiles {
			outcome := &item.Profiles[k]
			outcome.ProfileName, outcome.Status = s.one(outcome.ProfileName), result.Status(s.one(string(outcome.Status)))
		}
	}
}

func (s *sharedText) one(text string) string {
	if first, ok := s.seen[text]; ok {
		return first
	}
	s.seen[text] = text
	return text
}
