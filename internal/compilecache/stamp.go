package compilecache

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Digests that tell whether a recording is out of date. No code is run or not run because of them.

// digestOfFiles covers the names and the content of the Julia and TOML files under dirs.
func digestOfFiles(dirs ...string) string {
	hash := sha256.New()
	for _, dir := range dirs {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
			if extension := filepath.Ext(path); err == nil && entry.Type().IsRegular() && (extension == ".jl" || extension == ".toml") {
				content, _ := os.ReadFile(filepath.Join(dir, path))
				fmt.Fprintf(hash, "%q %x\n", path, sha256.Sum256(content))
			}
			return nil
		})
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// stampInBackground starts on a digest of the sources and tests in developedDirs, and returns what waits for it.
func stampInBackground(environment string, developedDirs []string) func() string {
	var dirs []string
	for _, dir := range developedDirs {
		dirs = append(dirs, filepath.Join(dir, "src"), filepath.Join(dir, "ext"), filepath.Join(dir, "test"))
	}
	stamp := sync.OnceValue(func() string { return environment + digestOfFiles(dirs...) })
	go stamp()
	return stamp
}
