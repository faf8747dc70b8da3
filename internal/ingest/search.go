package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/paths"
)

// maxEntries is how many files and folders a search looks at.
const maxEntries = 100_000

// OwnFileNotice is the Notice of a file that a report must not take for a leg's.
const OwnFileNotice = "it is this report's own output or baseline"

var errProcessLog = errors.New("it is a process log")

// role is why a path is searched. Where two paths are the same, the lower role wins.
type role int

const (
	mustPass role = iota
	mayFail
	lintOnly
)

// source is a File that is still being found or read.
type source struct {
	File
	location string
	role     role
}

type search struct {
	namedFrom []string
	// visited has the real paths that have been seen, or will be searched as roots of their own.
	visited    map[string]bool
	excluded   map[string]bool
	outputs    map[*Output]os.FileInfo
	entries    int
	sources    []*source
	logs       []Log
	logFolders []File
}

type root struct {
	path, real string
	role       role
}

func find(ctx context.Context, request Request) *search {
	s := &search{namedFrom: request.NamedFrom, visited: map[string]bool{}, excluded: map[string]bool{}, outputs: map[*Output]os.FileInfo{}}
	for _, output := range request.Outputs {
		if info, err := os.Stat(output.Path); err == nil && info.Mode().IsRegular() {
			s.outputs[&output] = info
		}
	}
	var roots []root
	add := func(path string, role role) {
		if path == "" {
			return
		}
		if real := realPath(path); !s.visited[real] {
			s.visited[real] = true
			roots = append(roots, root{filepath.Clean(path), real, role})
		}
	}
	for _, path := range request.Results {
		add(path, mustPass)
	}
	add(request.AllowedFailures, mayFail)
	for _, path := range request.Exclude {
		s.excluded[realPath(path)] = path != ""
	}
	for _, root := range roots {
		s.visit(ctx, root, root.path, root.real)
	}
	// The lint path is marked as visited only now, so that results which lie under it have been found as results.
	roots = nil
	add(request.Lint, lintOnly)
	for _, root := range roots {
		s.visit(ctx, root, root.path, root.real)
	}
	return s
}

func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

// visit reads the file or folder at location, whose path without links is real.
func (s *search) visit(ctx context.Context, from root, location, real string) {
	found := &source{
		File:     File{Path: s.name(location), AllowFailure: from.role == mayFail, Named: location == from.path},
		location: location, role: from.role,
	}
	info, err := os.Stat(location)
	if err == nil {
		found.Output, found.Modified = s.outputAt(info), info.ModTime()
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && found.Named:
		return
	case s.excluded[real] && !found.Named:
		found.Notice = OwnFileNotice
	case errors.Is(err, fs.ErrNotExist) && kindByExtension(location) == "":
		found.Notice = "it is a link to nothing"
	case err != nil:
		found.Err = withoutPath(err)
	case info.IsDir():
		if found.Err = s.visitFolder(ctx, from, location, real); found.Err == nil {
			return
		}
	case found.Named: // which may be a pipe
	case !info.Mode().IsRegular():
		found.Notice = "it is not a regular file"
	case strings.EqualFold(filepath.Ext(location), ".log") && from.role != lintOnly:
		if found.Output == nil {
			s.addLog(from, found, info.Size())
			return
		}
		found.Err = errProcessLog
	}
	s.sources = append(s.sources, found)
}

func (s *search) visitFolder(ctx context.Context, from root, location, real string) error {
	entries, err := os.ReadDir(location)
	if err != nil {
		return withoutPath(err)
	}
	if s.entries += len(entries); s.entries > maxEntries {
		return fmt.Errorf("the search has passed its limit of %d files and folders", maxEntries)
	}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.entries > maxEntries { // The folder that passed the limit has the error.
			break
		}
		target := filepath.Join(real, entry.Name())
		if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 { // a junction on Windows is irregular
			target = realPath(target)
		}
		if !s.visited[target] && entry.Name() != ".git" {
			s.visited[target] = true
			s.visit(ctx, from, filepath.Join(location, entry.Name()), target)
		}
	}
	return nil
}

func (s *search) addLog(from root, log *source, size int64) {
	name, _ := filepath.Rel(from.path, log.location)
	s.logs = append(s.logs, Log{Path: log.location, Name: name})
	pattern := path.Join(path.Dir(log.Path), "*.log")
	if last := len(s.logFolders) - 1; last < 0 || s.logFolders[last].Path != pattern {
		s.logFolders = append(s.logFolders, File{Path: pattern, Kind: KindLogs, AllowFailure: log.AllowFailure})
	}
	s.logFolders[len(s.logFolders)-1].Size += size
}

func (s *search) name(location string) string {
	for _, folder := range s.namedFrom {
		if filepath.IsAbs(location) && paths.Within(folder, location) {
			inside, _ := filepath.Rel(folder, location)
			return filepath.ToSlash(inside)
		}
	}
	return filepath.ToSlash(location)
}

func withoutPath(err error) error {
	var failure *fs.PathError
	if errors.As(err, &failure) {
		return failure.Err
	}
	return err
}
