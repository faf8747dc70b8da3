package compilecache

import (
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A cache's folder has its index, its lock, a folder for each image, and one for each worker and build under way.
const (
	indexName   = "index.json"
	lockName    = "lock"
	imagePrefix = "JLCIImage_"

	// maxBytes limits all caches together.
	maxBytes = 1 << 30
	// maxImages limits one cache. Each takes time to load, so past this the cache starts again with a few large ones.
	maxImages    = 100
	maxUnusedAge = 30 * 24 * time.Hour
	// abandonedAfter is the age at which a worker's folder is taken to be left by a jlci that was killed.
	abandonedAfter = 24 * time.Hour
)

var imageName = regexp.MustCompile(`^` + imagePrefix + `[A-Z0-9]+$`)

func (c *Cache) imageDir(i *image) string {
	return filepath.Join(c.dir, i.Name)
}

func (c *Cache) imageFile(i *image) string {
	return filepath.Join(c.imageDir(i), i.Name+".ji")
}

// isIntact guards against machine code that has been damaged, which could do anything.
func (c *Cache) isIntact(i *image) bool {
	size, checksum, err := measureFiles(c.imageDir(i))
	return err == nil && size == i.Bytes && checksum == i.Checksum
}

func measureFiles(dir string) (size int64, checksum uint32, err error) {
	hash := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, _ = hash.Write([]byte(entry.Name()))
		copied, err := io.Copy(hash, file)
		size += copied
		return err
	})
	return size, hash.Sum32(), err
}

// removeLeftovers removes what the index does not list: dropped images, and what a run that was killed left behind.
func (c *Cache) removeLeftovers() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		name := entry.Name()
		info, err := entry.Info()
		// A run that only reads the cache may have a worker here.
		isInUse := strings.HasPrefix(name, "worker-") && err == nil && time.Since(info.ModTime()) < abandonedAfter
		isListed := name == indexName && !entry.IsDir() || name == lockName || c.index.imageNamed(name) != nil
		if !isInUse && !isListed {
			_ = os.RemoveAll(filepath.Join(c.dir, name))
		}
	}
}

// makeRoom evicts caches that no run is using, the least recently used first, until those in root have room for
// another size bytes under limit. It reports whether they do. It also evicts those that have long been unused.
func makeRoom(root string, size, limit int64) bool {
	type folder struct {
		path     string
		size     int64
		lastUsed time.Time
	}
	var folders []folder
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			path := filepath.Join(root, entry.Name())
			folders = append(folders, folder{path, sizeOfCache(path), info.ModTime()})
			size += folders[len(folders)-1].size
		}
	}
	slices.SortFunc(folders, func(a, b folder) int { return a.lastUsed.Compare(b.lastUsed) })
	for _, f := range folders {
		if (size > limit || time.Since(f.lastUsed) > maxUnusedAge) && evict(f.path) {
			size -= f.size
		}
	}
	return size <= limit
}

// sizeOfCache leaves out the builds that are under way.
func sizeOfCache(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || strings.HasPrefix(entry.Name(), "build-") {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return nil
	})
	return size
}

func evict(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockName))
	if free, _ := lock.TryLock(); !free {
		return false
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != lockName {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
	// Windows cannot remove a file that is open.
	_ = lock.Close()
	_ = os.Remove(lock.Path())
	_ = os.Remove(dir)
	return true
}

func (c *Cache) lockFile() string {
	return filepath.Join(c.dir, lockName)
}
