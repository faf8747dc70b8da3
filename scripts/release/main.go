// Command release cross-compiles jlci into checksummed archives. Run it from the repository's root.
package main

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/textfile"
)

const (
	allTargets = "linux-amd64,linux-arm64,darwin-amd64,darwin-arm64,windows-amd64,windows-arm64"
	cliPackage = "github.com/jlci/jlci/internal/cli"
)

type release struct {
	version    string
	repository string
	commit     string
	committed  time.Time
}

func main() {
	log.SetFlags(0)
	version := flag.String("version", "", "the release's `tag`, such as v1.2.3 (default: what git describes)")
	repository := flag.String("repository", "", "`OWNER/jlci` on GitHub, which jlci init then writes into workflows")
	targets := flag.String("targets", allTargets, "the systems to build for")
	output := flag.String("output", "dist", "the `folder` to write")
	flag.Parse()
	r, err := describe(*version, *repository)
	if err == nil {
		err = r.write(*output, strings.Split(*targets, ","))
	}
	if err != nil {
		log.Fatal("release: ", err)
	}
}

func describe(version, repository string) (*release, error) {
	if version != "" && parseTag(version) == nil {
		return nil, fmt.Errorf("-version %q: expected a tag such as v1.2.3 or v1.2.3-rc.1", version)
	}
	if !regexp.MustCompile(`^([\w-]+/[\w.-]+)?$`).MatchString(repository) {
		return nil, fmt.Errorf("-repository %q: expected OWNER/jlci", repository)
	}
	described, describeErr := git("describe", "--tags", "--match=v*.*.*", "--always", "--dirty")
	head, headErr := git("show", "--no-patch", "--no-show-signature", "--format=%H %ct")
	if err := cmp.Or(describeErr, headErr); err != nil {
		return nil, err
	}
	r := &release{version: cmp.Or(version, described), repository: repository}
	var seconds int64
	if _, err := fmt.Sscan(head, &r.commit, &seconds); err != nil {
		return nil, err
	}
	r.committed = time.Unix(seconds, 0)
	return r, nil
}

func git(args ...string) (string, error) {
	command := exec.Command("git", args...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(output)), nil
}

// parseTag is nil for anything but a release's tag.
func parseTag(tag string) *semver.Version {
	number, prefixed := strings.CutPrefix(tag, "v")
	if version, err := semver.StrictNewVersion(number); prefixed && err == nil {
		return version
	}
	return nil
}

// uses is what workflows should call: the moving major tag of a stable release, else this very commit.
func (r *release) uses() string {
	if r.repository == "" {
		return ""
	}
	if version := parseTag(r.version); version != nil && version.Prerelease() == "" {
		return fmt.Sprintf("%s@v%d", r.repository, version.Major())
	}
	return r.repository + "@" + r.commit
}

// write leaves dir as it was unless every target builds.
func (r *release) write(dir string, targets []string) error {
	files := map[string][]byte{"commit.txt": []byte(r.commit + "\n")}
	var checksums []byte
	for _, target := range targets {
		log.Printf("Building jlci %s for %s", r.version, target)
		archive, err := r.archive(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		name := "jlci-" + target + ".tar.gz"
		files[name] = archive
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	files["checksums.txt"] = checksums
	for name, content := range files {
		if err := textfile.WriteBytes(filepath.Join(dir, name), content); err != nil {
			return err
		}
	}
	return nil
}

func (r *release) archive(target string) ([]byte, error) {
	goos, goarch, _ := strings.Cut(target, "-")
	work, err := os.MkdirTemp("", "jlci-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	binary := filepath.Join(work, "jlci")
	if goos == "windows" {
		binary += ".exe"
	}
	linked := fmt.Sprintf("-s -w -X %[1]s.releaseVersion=%s -X %[1]s.releaseUses=%[3]s", cliPackage, r.version, r.uses())
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=true", "-ldflags", linked, "-o", binary, "./cmd/jlci")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return pack(r.committed, member{binary, 0o755}, member{"LICENSE", 0o644})
}
