package worker

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/result"
)

// Julia keeps each package's precompile caches in a folder of its name under compiled/vX.Y in a depot.

const (
	// headerReader is in the trace of the error that Julia throws for a cache that is cut short. It names no file.
	headerReader   = "parse_cache_header"
	maxNamedCaches = 5
)

// cacheFolders lists the packages' folders in one depot.
func cacheFolders(julia *install.Julia, depot string) []string {
	return entriesOf(filepath.Join(depot, "compiled", julia.MinorName()))
}

func entriesOf(dir string) []string {
	entries, _ := os.ReadDir(dir)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	return paths
}

// Precompiling names the packages that julia began to precompile after since, and has not finished.
// Julia starts by changing a package's folder, may keep temporary files there, and ends by writing the cache.
func Precompiling(julia *install.Julia, since time.Time) []string {
	isNew := func(path string) bool {
		info, err := os.Stat(path)
		// A file system may round times down.
		return err == nil && info.ModTime().After(since.Add(-2*time.Second))
	}
	isTemporary := func(file string) bool { return strings.HasPrefix(filepath.Base(file), "jl_") && isNew(file) }
	isNewCache := func(file string) bool { return strings.HasSuffix(file, ".ji") && isNew(file) }
	var names []string
	for _, depot := range julia.Depots[:min(1, len(julia.Depots))] {
		for _, folder := range cacheFolders(julia, depot) {
			if !isNew(folder) || isNewCache(folder) {
				continue
			}
			if files := entriesOf(folder); slices.ContainsFunc(files, isTemporary) || !slices.ContainsFunc(files, isNewCache) {
				names = append(names, strings.Replace(filepath.Base(folder), packageName, "jlci's worker", 1))
			}
		}
	}
	return names
}

// ExplainDamagedCaches names the damaged files if trace is Julia's failure to read a precompile cache. Otherwise it is "".
func ExplainDamagedCaches(julia *install.Julia, trace string) string {
	if !strings.Contains(trace, headerReader) {
		return ""
	}
	return describeDamagedCaches(julia)
}

func describeDamagedCaches(julia *install.Julia) string {
	damaged := findDamagedCaches(julia, func(string) bool { return true })
	if len(damaged) == 0 {
		return ""
	}
	text := "Julia cannot read a precompile cache that is cut short or damaged. Delete it, and Julia will make it again:\n  " +
		strings.Join(damaged[:min(len(damaged), maxNamedCaches)], "\n  ")
	if len(damaged) > maxNamedCaches {
		text += fmt.Sprintf("\n  … and %d more", len(damaged)-maxNamedCaches)
	}
	return text
}

// addDamagedCachesHint adds the names of damaged caches to the first message that they may have caused.
func (p *Process) addDamagedCachesHint(status result.Status, messages []result.Message, output string) {
	if status != result.Errored || len(messages) == 0 {
		return
	}
	first := 0
	if !strings.Contains(output, headerReader) {
		first = slices.IndexFunc(messages, mentionsHeaderReader)
	}
	if first < 0 {
		return
	}
	if explanation := describeDamagedCaches(p.config.Julia); explanation != "" {
		messages[first].Message += "\n" + explanation
	}
}

func mentionsHeaderReader(message result.Message) bool {
	return strings.Contains(message.Message, headerReader) ||
		slices.ContainsFunc(message.StackFrames, func(f result.Frame) bool { return strings.Contains(f.Label, headerReader) })
}

// removeDamagedWorkerCaches reports whether there were any.
func removeDamagedWorkerCaches(julia *install.Julia) bool {
	removed := false
	for _, file := range findDamagedCaches(julia, func(name string) bool { return name == packageName }) {
		removed = os.Remove(file) == nil || removed
	}
	return removed
}

func findDamagedCaches(julia *install.Julia, ofPackage func(name string) bool) []string {
	var damaged []string
	for _, depot := range julia.Depots {
		for _, folder := range cacheFolders(julia, depot) {
			if !ofPackage(filepath.Base(folder)) {
				continue
			}
			// A package without a UUID has a file in place of a folder.
			for _, file := range append(entriesOf(folder), folder) {
				if strings.HasSuffix(file, ".ji") && hasBadChecksum(file) {
					damaged = append(damaged, file)
				}
			}
		}
	}
	return damaged
}

// hasBadChecksum reports whether a cache is damaged. An intact one ends with the CRC-32C of the rest of the file.
func hasBadChecksum(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	checksum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	_, _ = io.CopyN(checksum, file, info.Size()-crc32.Size)
	stored, err := io.ReadAll(file)
	return err == nil && !bytes.Equal(stored, binary.NativeEndian.AppendUint32(nil, checksum.Sum32()))
}
