// Package ingest finds and reads the files that a report is made from: results JSON, JUnit XML, LCOV and SARIF.
package ingest

import (
	"bytes"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/jlci/jlci/internal/result"
)

// maxReaders bounds how many files' text is in memory at once.
const maxReaders = 4

// Request says where to look. Each path is a file, or a folder that is searched to any depth.
// One that does not exist is taken to be empty.
type Request struct {
	Results []string
	// AllowedFailures holds the files of legs that may fail. It may lie within one of Results.
	AllowedFailures string
	// Lint is searched for SARIF only.
	Lint string
	// Exclude lists the paths that a search must not take for a leg's, such as the baseline.
	Exclude []string
	Outputs []Output
	// Workspace is the repository root on this machine.
	Workspace string
	// NamedFrom holds folders that are left out of the absolute paths by which the report names files.
	NamedFrom []string
}

// Kind is what a file turned out to be.
type Kind string

// The kinds of file. One that is something else has none.
const (
	KindResults Kind = "results"
	KindJUnit   Kind = "JUnit"
	KindLCOV    Kind = "LCOV"
	KindSARIF   Kind = "SARIF"
	// KindLogs stands for all the process logs in a folder.
	KindLogs Kind = "logs"
)

// File is a file that was looked at. Its Kind decides which of Result, Cases and Lint it has, unless it has an Err or a Notice.
type File struct {
	// Path is how a report names the file.
	Path     string
	Size     int64
	SHA256   string
	Modified time.Time
	Kind     Kind
	// AllowFailure is set for a file from the folder of legs that may fail.
	AllowFailure bool
	// Named is set for a file that was asked for by its own path.
	Named bool
	// Output is set for a file that the report would replace.
	Output *Output

	// Result is as the file has it: it may lack legs, and its URIs may be paths from the repository root.
	// That of an LCOV file has only Coverage. A JUnit file has none until its leg is known; see JUnitResult.
	Result *result.Result
	Cases  []Case
	Lint   []result.Finding
	// Marked is set for JUnit or LCOV that starts with a report's mark.
	Marked bool
	// InOwnLayout is set for LCOV that jlci could have written. TextDigest is the same for LCOV files that differ only in their line ends.
	InOwnLayout bool
	TextDigest  string

	// Err is why the file could not be read, without its path.
	Err error
	// Notice is why the file was ignored, without its path.
	Notice string
}

// Found is the result of a search.
type Found struct {
	Files []File
	Logs  []Log
}

// Log is a process log, which a report passes on unread.
type Log struct {
	Path string
	// Name is its path from the folder that was searched.
	Name string
}

// Read finds and reads every file. What is wrong with one is in its entry; the only error is ctx's.
func Read(ctx context.Context, request Request) (*Found, error) {
	search := find(ctx, request)
	queue := make(chan *source)
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxReaders) {
		readers.Add(1)
		go func() {
			defer readers.Done()
			var buffer bytes.Buffer
			var names interner
			for source := range queue {
				source.read(&buffer, request.Workspace)
				names.intern(source.Result)
			}
		}()
	}
	for _, source := range search.sources {
		if source.Err == nil && source.Notice == "" && ctx.Err() == nil {
			queue <- source
		}
	}
	close(queue)
	readers.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	found := &Found{Logs: search.logs}
	for _, source := range search.sources {
		found.Files = append(found.Files, source.File)
	}
	found.Files = append(found.Files, search.logFolders...)
	return found, nil
}
