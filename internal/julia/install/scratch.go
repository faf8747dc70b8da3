package install

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/jlci/jlci/internal/textfile"
)

// scratchUUID is jlci's name among a depot's scratch spaces, which are filed by UUID.
const scratchUUID = "b3f1c6de-7a52-4c09-8e4d-5d2a9f60c1e7"

// ScratchSpace is jlci's folder in depot.
func ScratchSpace(depot string) string {
	return filepath.Join(depot, "scratchspaces", scratchUUID, "jlci")
}

// CacheError adds advice to an error in writing to the cache. It is nil if err is.
func CacheError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to the cache, which JLCI_CACHE_DIR can move: %w", err)
}

// KeepScratchSpace stops Pkg.gc from deleting dir, if it is a ScratchSpace. Pkg keeps a space for as long
// as its usage log names an existing file as the space's owner.
func KeepScratchSpace(dir string) error {
	depot := filepath.Join(dir, "..", "..", "..")
	if dir != ScratchSpace(depot) {
		return nil
	}
	owner := filepath.Join(dir, "owner")
	quoted, err := toml.Marshal(map[string][]string{"parent_projects": {owner}})
	if err != nil {
		return err
	}
	logPath := filepath.Join(depot, "logs", "scratch_usage.toml")
	logged, _ := os.ReadFile(logPath)
	if _, err := os.Stat(owner); err == nil && bytes.Contains(logged, bytes.TrimSpace(quoted)) {
		return nil
	}
	if err := errors.Join(textfile.WriteBytes(owner, nil), os.MkdirAll(filepath.Dir(logPath), 0o777)); err != nil {
		return err
	}
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(log, "\n[[%s]]\ntime = %s\n%s", toml.Key{dir}, time.Now().UTC().Format(time.RFC3339), quoted)
	return errors.Join(err, log.Close())
}
