package server

import (
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/result"
)

// folder is one that the client has named. The session knows files by their real paths, and a client only by its own spelling.
type folder struct {
	uri string
	// path is "" unless uri is that of a file. real is path if there is no such folder.
	path, real string
}

func folderAt(uri string) folder {
	f := folder{uri: strings.TrimSuffix(uri, "/"), path: pathOf(uri)}
	if f.real, _ = paths.Real(f.path); f.real == "" || f.path == "" {
		f.real = f.path
	}
	return f
}

// pathOf gives "" for anything but a file: URI with an absolute path.
func pathOf(uri string) string {
	path := filepath.FromSlash(result.URIPath(uri))
	if !strings.HasPrefix(strings.ToLower(uri), "file:") || !filepath.IsAbs(path) {
		return ""
	}
	return filepath.Clean(path)
}

// realPath is that of a file of the client's, which need not have been saved yet.
func (f folder) realPath(uri string) string {
	path := pathOf(uri)
	if inside, err := filepath.Rel(f.path, path); err == nil && filepath.IsLocal(inside) {
		return filepath.Join(f.real, inside)
	}
	return path
}

// clientURI respells a URI of the session's, if that is inside the folder.
func (f folder) clientURI(uri string) string {
	if rest, isInside := strings.CutPrefix(uri, result.FileURI(f.real)); isInside && f.real != "" && (rest == "" || rest[0] == '/') {
		return f.uri + rest
	}
	return uri
}

// locate takes a place of the session's. A client needs a column wherever there is a line.
func (f folder) locate(uri string, line, column int) location {
	switch {
	case uri == "":
		return location{}
	case line < 1:
		return location{URI: f.clientURI(uri)}
	}
	return location{f.clientURI(uri), line, max(column, 1)}
}
