package api

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/go-github/v62/github"

	"github.com/jlci/jlci/internal/textfile"
)

// ResultsFile is the name of the merged results in their artifact.
const ResultsFile = "results.json"

// Limits in bytes on an artifact as it is downloaded, and on the results once unpacked.
const (
	maxArchiveSize  = 256 << 20
	maxUnpackedSize = 1 << 30
)

var errNoArtifact = errors.New("it was never uploaded, or has expired")

func (c *Client) downloadRun(ctx context.Context, run *github.WorkflowRun, name, dir string) (*Run, error) {
	target := filepath.Join(dir, fmt.Sprintf("%d.json", run.GetID()))
	artifact, err := c.findArtifact(ctx, run.GetID(), name)
	if err == nil {
		err = c.download(ctx, artifact, target)
	}
	if isGone(err) {
		err = errNoArtifact
	}
	if err != nil {
		return nil, fmt.Errorf("artifact %s of run %d: %w", name, run.GetID(), explain(err, readPermission))
	}
	return &Run{ID: run.GetID(), URL: run.GetHTMLURL(), ResultsPath: target}, nil
}

// findArtifact takes the newest, since each attempt of a run can leave an artifact of the same name.
func (c *Client) findArtifact(ctx context.Context, run int64, name string) (*github.Artifact, error) {
	var newest *github.Artifact
	for options := (&github.ListOptions{PerPage: pageSize, Page: 1}); options.Page != 0; {
		page, response, err := c.github.Actions.ListWorkflowRunArtifacts(ctx, c.owner, c.name, run, options)
		if err != nil {
			return nil, err
		}
		for _, artifact := range page.Artifacts {
			if artifact.GetName() == name && isNewer(artifact, newest) {
				newest = artifact
			}
		}
		options.Page = response.NextPage
	}
	if newest == nil || newest.GetExpired() {
		return nil, errNoArtifact
	}
	return newest, nil
}

// isNewer goes by the time of creation, because ids are not given out in order. They only break a tie.
func isNewer(artifact, than *github.Artifact) bool {
	return cmp.Or(artifact.GetCreatedAt().Compare(than.GetCreatedAt().Time), cmp.Compare(artifact.GetID(), than.GetID())) > 0
}

// download does not use go-github's DownloadArtifact, whose errors do not tell an expired artifact from a rate limit.
func (c *Client) download(ctx context.Context, artifact *github.Artifact, target string) error {
	tooLarge := fmt.Errorf("it is larger than the limit of %d MiB", maxArchiveSize>>20)
	if artifact.GetSizeInBytes() > maxArchiveSize {
		return tooLarge
	}
	request, err := c.github.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/actions/artifacts/%d/zip", c.owner, c.name, artifact.GetID()), nil)
	if err != nil {
		return err
	}
	response, err := c.github.BareDo(ctx, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	archive, err := os.CreateTemp(filepath.Dir(target), "*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(archive.Name())
	defer archive.Close()
	size, err := io.Copy(archive, io.LimitReader(response.Body, maxArchiveSize+1))
	if err != nil {
		return fmt.Errorf("the download broke off: %w", err)
	}
	if size > maxArchiveSize {
		return tooLarge
	}
	return unpackResults(archive, size, target)
}

// unpackResults copies out the one entry that is needed, to a path that does not depend on the archive.
func unpackResults(archive io.ReaderAt, size int64, target string) error {
	entries, err := zip.NewReader(archive, size)
	if err != nil {
		return err
	}
	index := slices.IndexFunc(entries.File, func(entry *zip.File) bool { return path.Clean(entry.Name) == ResultsFile })
	if index < 0 {
		return fmt.Errorf("it holds no %s", ResultsFile)
	}
	// The zip reader fails an entry that runs past its declared size, so that size can be trusted.
	if entries.File[index].UncompressedSize64 > maxUnpackedSize {
		return fmt.Errorf("it unpacks to more than the limit of %d MiB", maxUnpackedSize>>20)
	}
	content, err := entries.File[index].Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return textfile.Write(target, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}
