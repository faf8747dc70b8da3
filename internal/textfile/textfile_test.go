package textfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	for saved, want := range map[string]string{"é\xff": "é\xff", "\xef\xbb\xbfé": "é", "\xff\xfe\xe9\x00": "é", "": ""} {
		if err := WriteBytes(path, []byte(saved)); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(path, 5); string(got) != want || err != nil {
			t.Errorf("%q read as %q, %v", saved, got, err)
		}
		if _, err := Read(path, 2); saved != "" && (err == nil || !strings.Contains(err.Error(), "limit is 2")) {
			t.Errorf("%q past the limit: %v", saved, err)
		}
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	cut := errors.New("cut short")
	err := Write(path, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return cut
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if !errors.Is(err, cut) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, %d files", err, content, len(entries))
	}
}
