package sandbox

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	projectfile "github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/textfile"
)

// maxTOMLBytes is some hundred times the manifest of a large project.
const maxTOMLBytes = 16 << 20

// inputs has the digest of every file that was read to make an environment, and "" for every file that
// was looked for in vain. Whatever is found through it thus invalidates the cache when it changes.
type inputs map[string]string

// find returns the first of the named files in dir that exists, or "".
func (in inputs) find(dir string, names ...string) string {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, seen := in[path]; !seen {
			in[path] = fileDigest(path)
		}
		if in[path] != "" {
			return path
		}
	}
	return ""
}

func (in inputs) unchanged() bool {
	for path, recorded := range in {
		if fileDigest(path) != recorded {
			return false
		}
	}
	return true
}

func fileDigest(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, io.LimitReader(file, maxTOMLBytes)); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// readWithinLimits refuses a TOML file that would take too much memory to decode.
func readWithinLimits(path string) (string, error) {
	content, err := textfile.Read(path, maxTOMLBytes)
	if err != nil {
		return "", unresolved("%v", err)
	}
	text := string(content)
	if err := projectfile.CheckNesting(text); err != nil {
		return "", unresolved("%s: %v", path, err)
	}
	return text, nil
}

func readTOML(path string, into any) error {
	text, err := readWithinLimits(path)
	if err != nil {
		return err
	}
	if _, err := toml.Decode(text, into); err != nil {
		return unresolved("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return nil
}

// formatTOML takes only what was decoded from TOML or is made of strings, which cannot fail to encode.
func formatTOML(value any) string {
	content, err := toml.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(content)
}

// absolute resolves a path that was written in a file in dir.
func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	// Old versions of Pkg wrote backslashes on Windows.
	return filepath.Join(dir, strings.ReplaceAll(path, `\`, "/"))
}

// absoluteSource makes a package's path, or the URL of a repository on this machine, hold outside dir.
func absoluteSource(dir, path, url string) (string, string) {
	if path != "" {
		path = absolute(dir, path)
	}
	if url != "" && !strings.Contains(url, ":") {
		url = absolute(dir, url)
	}
	return path, url
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
