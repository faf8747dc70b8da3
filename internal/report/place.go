package report

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// Place is a line of a file. Path is empty, or Line 0, where that is not known.
type Place struct {
	Path string
	Line int
	// InRepository is whether Path starts at the repository root.
	InRepository bool
}

func locate(roots *result.Roots, uri string, line int) Place {
	path, inside := roots.Relative(uri)
	return Place{path, max(line, 0), inside}
}

func (p Place) String() string {
	if p.Path == "" || p.Line == 0 {
		return p.Path
	}
	return p.Path + ":" + strconv.Itoa(p.Line)
}

func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
}

// Links is what a report needs to point at things. Any field may be empty.
type Links struct {
	// Repository is a URL such as https://github.com/OWNER/REPO.
	Repository string
	Commit     string
	// Run is the URL of the workflow run.
	Run string
	// LogsArtifact names the artifact with the full process logs.
	LogsArtifact string
}

// To is the address of a place at this commit, or "" if it has none.
func (l Links) To(p Place) string {
	if l.Repository == "" || l.Commit == "" || !p.InRepository {
		return ""
	}
	segments := strings.Split(p.Path, "/")
	for i, segment := range segments {
		if segment == ".." {
			return ""
		}
		segments[i] = url.PathEscape(segment)
	}
	address := strings.TrimSuffix(l.Repository, "/") + "/blob/" + url.PathEscape(l.Commit) + "/" + strings.Join(segments, "/")
	if p.Line > 0 {
		address += "#L" + strconv.Itoa(p.Line)
	}
	return address
}
