// Package history remembers how long each job and each test set last took and whether it failed.
// It is a cache: a missing or damaged file is no history.
package history

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/jlci/jlci/internal/textfile"
)

const (
	version     = 1
	maxFileSize = 256 << 20
	// maxCases bounds what is kept of a script that never runs to its end.
	maxCases = 20_000
)

// History has an entry for each job that has run, by id. Looking up any other gives the zero Entry.
type History map[string]Entry

// Entry is a job's last outcome.
type Entry struct {
	// Duration is that of one attempt, on the slowest profile. It is 0 if unknown.
	Duration time.Duration `json:"ns"`
	// Failed is whether it failed on any profile.
	Failed bool `json:"failed,omitempty"`
	// Day is when it last ran, in days since 1970.
	Day int64 `json:"day"`
	// FailedOn says, by JuliaName, whether it failed when it last ran there. It is empty once it fails nowhere.
	FailedOn map[string]bool `json:"failed_on,omitempty"`
	// EncodedCases is decoded only by Cases, since there may be thousands and most runs need none.
	EncodedCases json.RawMessage `json:"cases,omitempty"`
}

// JuliaName identifies a Julia, whatever its profile is called.
func JuliaName(version, arch string) string {
	return version + "~" + arch
}

// Rerun says, for each of julias, whether to run the item again as a failure. That is so where it last failed. If it failed
// only on some other Julia, it is so for those that have not run it since, so that a failure can be tried on any Julia.
func (e Entry) Rerun(julias []string) []bool {
	failedOnOne := slices.ContainsFunc(julias, func(julia string) bool { return e.FailedOn[julia] })
	rerun := make([]bool, len(julias))
	for i, julia := range julias {
		failed, known := e.FailedOn[julia]
		rerun[i] = failed || e.Failed && !known && !failedOnOne
	}
	return rerun
}

type historyFile struct {
	Version int     `json:"version"`
	Items   History `json:"items"`
}

// Load reads the history of the checkout at root. It is never nil.
func Load(cacheDir, root string) History {
	var content historyFile
	text, err := textfile.Read(file(cacheDir, root), maxFileSize)
	if err != nil || json.Unmarshal(text, &content) != nil || content.Version != version || content.Items == nil {
		return History{}
	}
	return content.Items
}

func file(cacheDir, root string) string {
	digest := sha256.Sum256([]byte(root))
	return filepath.Join(cacheDir, "history", fmt.Sprintf("%x.json", digest[:12]))
}
