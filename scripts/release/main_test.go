package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/testjulia"
)

// fixture is a repository whose jlci only prints what was linked into it, and so builds in a moment.
var fixture = map[string]string{
	"go.mod":              "module github.com/jlci/jlci\n\ngo 1.24\n",
	"LICENSE":             "terms",
	"cmd/jlci/main.go":    "package main\n\nimport \"" + cliPackage + "\"\n\nfunc main() { cli.Main() }\n",
	"internal/cli/cli.go": "package cli\n\nvar releaseVersion, releaseUses string\n\nfunc Main() { print(releaseVersion, \" \", releaseUses) }\n",
}

func TestArchiveContainsALinkedBinaryAndMatchesItsChecksum(t *testing.T) {
	repository, dist, unpacked := t.TempDir(), t.TempDir(), t.TempDir()
	testjulia.WriteFiles(t, repository, fixture)
	t.Chdir(repository)
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm fixture"} {
		if _, err := git(strings.Fields(args)...); err != nil {
			t.Fatal(err)
		}
	}
	r, err := describe("v2.3.4", "someone/jlci")
	if err != nil {
		t.Fatal(err)
	}
	target := runtime.GOOS + "-" + runtime.GOARCH
	if err := r.write(dist, []string{target}); err != nil {
		t.Fatal(err)
	}
	read := func(name string) string {
		content, _ := os.ReadFile(filepath.Join(dist, name))
		return string(content)
	}
	name := "jlci-" + target + ".tar.gz"
	archive := []byte(read(name))
	if want := fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name); read("checksums.txt") != want {
		t.Errorf("checksums.txt has %q, want %q", read("checksums.txt"), want)
	}
	if head, _ := git("rev-parse", "HEAD"); read("commit.txt") != head+"\n" {
		t.Errorf("commit.txt has %q, want %q", read("commit.txt"), head)
	}
	if again, err := r.archive(target); err != nil || !bytes.Equal(again, archive) {
		t.Errorf("a second build differs: %v", err)
	}
	unpack(t, archive, unpacked)
	if output, err := exec.Command(filepath.Join(unpacked, "jlci")).CombinedOutput(); string(output) != "v2.3.4 someone/jlci@v2" {
		t.Errorf("got %q, %v", output, err)
	}
	if _, err := os.Stat(filepath.Join(unpacked, "LICENSE")); err != nil {
		t.Error(err)
	}
}

func unpack(t *testing.T, archive []byte, dir string) {
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		t.Fatal(err)
	}
	members := tar.NewReader(plain)
	for header, err := members.Next(); err == nil; header, err = members.Next() {
		content, _ := io.ReadAll(members)
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(header.Name)), content, header.FileInfo().Mode()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOnlyAStableReleaseIsCalledByItsMajorTag(t *testing.T) {
	for version, want := range map[string]string{"v0.3.0": "o/jlci@v0", "v2.0.0-rc.1": "o/jlci@abc", "v1.2.3-4-gabc": "o/jlci@abc", "abc": "o/jlci@abc"} {
		if got := (&release{version: version, repository: "o/jlci", commit: "abc"}).uses(); got != want {
			t.Errorf("%s: got %s, want %s", version, got, want)
		}
	}
}

func TestWrongArgumentsAreRefused(t *testing.T) {
	for _, args := range [][2]string{{"1.2.3", ""}, {"v1", ""}, {"v1.2.3", "jlci"}, {"v1.2.3", "o/jlci -X a=b"}} {
		if _, err := describe(args[0], args[1]); err == nil || !strings.Contains(err.Error(), "expected") {
			t.Errorf("%q: got %v", args, err)
		}
	}
}
