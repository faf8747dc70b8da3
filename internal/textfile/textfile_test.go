package textfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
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

func TestAReaderKeepsNothingOfTheFileBefore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var reader Reader
	for _, c := range []struct{ saved, want string }{{"\xff\xfea\x00b\x00", "ab"}, {"longer", "longer"}, {"\xef\xbb\xbfé", "é"}, {"", ""}, {"x", "x"}} {
		if err := WriteBytes(path, []byte(c.saved)); err != nil {
			t.Fatal(err)
		}
		if got, err := reader.Read(path, 6); string(got) != c.want || err != nil {
			t.Errorf("%q read as %q, %v", c.saved, got, err)
		}
		var tooLarge *TooLargeError
		if _, err := reader.Read(path, 5); errors.As(err, &tooLarge) != (len(c.saved) > 5) {
			t.Errorf("%q with a limit of 5: %v", c.saved, err)
		}
	}
}

// On Windows the rename fails until the file is closed.
func TestAFileIsReplacedWhileItIsBeingRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	open, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer open.Close()
	err = Write(path, func(w io.Writer) error {
		time.AfterFunc(50*time.Millisecond, func() { open.Close() })
		_, err := io.WriteString(w, "new")
		return err
	})
	if content, _ := os.ReadFile(path); err != nil || string(content) != "new" {
		t.Errorf("error %v, content %q", err, content)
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
