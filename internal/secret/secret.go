// Package secret hides the values of secret-looking variables. GitHub masks its logs, but not
// artifacts, summaries or comments.
package secret

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const (
	// A shorter value would be found all over ordinary text. The second is for a variable that is known to be a secret.
	minLength, minNamedLength = 8, 4
	mask                      = "***"
)

var (
	secretName = regexp.MustCompile(`(?i)TOKEN|SECRET|PASSWORD|_KEY$`)
	// A failed comparison shows a string as a literal.
	juliaEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
)

// Masker replaces secrets with ***. Its zero value replaces nothing.
type Masker struct {
	secrets [][]byte
}

// FromEnv finds the secrets among NAME=VALUE entries: those that are named, and those that look it.
func FromEnv(env []string, named ...string) Masker {
	var values []string
	for _, entry := range env {
		switch name, value, _ := strings.Cut(entry, "="); {
		case slices.Contains(named, name):
			values = append(values, Spellings(value)...)
		case secretName.MatchString(name):
			values = append(values, spellings(value, minLength)...)
		}
	}
	slices.Sort(values)
	var masker Masker
	for _, value := range slices.Compact(values) {
		masker.secrets = append(masker.secrets, []byte(value))
	}
	return masker
}

// With hides the secrets of both.
func (m Masker) With(other Masker) Masker {
	all := slices.SortedFunc(slices.Values(slices.Concat(m.secrets, other.secrets)), bytes.Compare)
	return Masker{secrets: slices.CompactFunc(all, bytes.Equal)}
}

// Spellings are the texts that would give a secret away.
func Spellings(value string) []string {
	return spellings(value, minNamedLength)
}

func spellings(value string, shortest int) (texts []string) {
	// Each line counts too, since log messages and errors are printed with something before every line.
	for _, part := range append(strings.Split(value, "\n"), value) {
		if part = strings.TrimSpace(part); len(part) >= shortest {
			texts = append(texts, part, juliaEscapes.Replace(part))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

// Mask hides the secrets in text.
func (m Masker) Mask(text string) string {
	if len(m.secrets) == 0 {
		return text
	}
	stream := m.Stream()
	return string(stream.Next([]byte(text))) + string(stream.Flush())
}

// Stream masks text that arrives in pieces.
func (m Masker) Stream() *Stream {
	stream := &Stream{secrets: m.secrets}
	for _, secret := range m.secrets {
		stream.longest = max(stream.longest, len(secret))
	}
	return stream
}

// Stream holds back the end of each piece for as long as it could be the start of a secret.
type Stream struct {
	secrets [][]byte
	longest int
	pending []byte
	// alreadyMasked is how much of pending belongs to a mask that has been written already.
	alreadyMasked int
}

// Next takes a piece and returns the masked text that no later piece can change.
func (s *Stream) Next(piece []byte) []byte {
	if len(s.secrets) == 0 {
		return piece
	}
	s.pending = append(s.pending, piece...)
	ready := max(0, len(s.pending)-s.longest+1)
	for ready < len(s.pending) && !s.couldStartSecret(s.pending[ready:]) {
		ready++
	}
	return s.release(ready)
}

// Flush returns the rest.
func (s *Stream) Flush() []byte {
	return s.release(len(s.pending))
}

func (s *Stream) couldStartSecret(text []byte) bool {
	return slices.ContainsFunc(s.secrets, func(secret []byte) bool {
		return len(text) < len(secret) && bytes.HasPrefix(secret, text)
	})
}

// release masks and returns pending[:count]. Secrets that overlap become one mask, so no part of either shows.
func (s *Stream) release(count int) []byte {
	var masked []byte
	position := s.alreadyMasked
	for _, found := range s.occurrences(count) {
		if found.start >= position {
			masked = append(append(masked, s.pending[position:found.start]...), mask...)
		}
		position = max(position, found.end)
	}
	if position < count {
		masked = append(masked, s.pending[position:count]...)
	}
	s.alreadyMasked = max(0, position-count)
	s.pending = s.pending[:copy(s.pending, s.pending[count:])]
	return masked
}

type span struct{ start, end int }

// occurrences lists, in order, the secrets that start before limit.
func (s *Stream) occurrences(limit int) []span {
	var spans []span
	for _, secret := range s.secrets {
		for start := 0; ; start++ {
			offset := bytes.Index(s.pending[start:], secret)
			if offset < 0 || start+offset >= limit {
				break
			}
			start += offset
			spans = append(spans, span{start, start + len(secret)})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	return spans
}
