package sandbox

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// maxDigestBytes is the size above which a file is compared by its size and modification time alone.
const maxDigestBytes = 256 << 10

// fingerprint changes with a file's content. It is "" if there is no such file.
func fingerprint(path string) string {
	switch info, err := os.Stat(path); {
	case err != nil || info.Mode()&fs.ModeType != 0:
		return ""
	case info.Size() > maxDigestBytes:
		return fileStamp(path)
	}
	return fileDigest(path)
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

// fileStamp is a file's size and modification time, or "" if there is no such file.
func fileStamp(path string) string {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// fileStamps has the stamp of every file under dir, outside folders whose names start with a dot.
func fileStamps(dir string) map[string]string {
	stamps := map[string]string{}
	walkFiles(dir, nil, func(path string) {
		if stamp := fileStamp(path); stamp != "" {
			stamps[path] = stamp
		}
	})
	return stamps
}

// digest is short, to leave room under Windows' limit on a path's length.
func digest(values ...any) string {
	hash := sha256.New()
	for _, value := range values {
		fmt.Fprintf(hash, "%#v\x00", value)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:10])
}
