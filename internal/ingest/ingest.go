// Package ingest finds and reads the files that a report is made from: results JSON, JUnit XML, LCOV and SARIF.
package ingest

import (
	"bytes"
	"context"
	"runtime"
	"sync"

	"github.com/jlci/jlci/internal/report"
)

// mostReaders bounds how many files' text is in memory at once.
const mostReaders = 4

// Request says where to look. Each path is a file, or a folder that is searched to any depth.
// One that does not exist holds nothing.
type Request struct {
	Results []string
	// AllowedFailures holds the files of legs that may fail. It may lie within one of Results.
	AllowedFailures string
	// Lint is searched for SARIF only.
	Lint string
	// Exclude holds what a search must not take for a leg, such as the baseline.
	Exclude []string
	Outputs []Output
	// Expected gives a leg to JUnit files whose path names one.
	Expected []report.ExpectedProfile
	// Workspace is the repository root on this machine.
	Workspace string
	// NamedFrom holds folders that are left out of the absolute paths by which the report names files.
	NamedFrom []string
}

// Found is what a search came upon.
type Found struct {
	Files []report.File
	Logs  []Log
}

// Log is a process log, which a report passes on unread.
type Log struct {
	Path string
	// Name is its path from the folder that was searched.
	Name string
}

// Read finds and reads every file. What is wrong with one is in its entry; the only errors are ctx's, and that
// an output would replace an input.
func Read(ctx context.Context, request Request) (*Found, error) {
	search := find(ctx, request)
	queue := make(chan *source)
	shared := newSharedText()
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostReaders) {
		readers.Add(1)
		go func() {
			defer readers.Done()
			var buffer bytes.Buffer
			for source := range queue {
				source.read(&buffer, request.Workspace)
				shared.share(source.Result)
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
	inputs, outputs := splitOutputs(search.sources)
	setAsideRepeats(inputs)
	setAsideMerged(inputs, request.Workspace)
	attributeJUnit(inputs, request.Expected)
	if err := passOverOutputs(outputs, inputs, request.Workspace); err != nil {
		return nil, err
	}
	return &Found{Files: append(condenseNotices(search.sources), search.logFolders...), Logs: search.logs}, nil
}
