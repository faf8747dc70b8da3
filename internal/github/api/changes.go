package api

import (
	"context"
	"fmt"

	"github.com/google/go-github/v62/github"
)

// maxComparedFiles is where GitHub cuts a comparison's list of files, without saying so.
const maxComparedFiles = 300

// ChangedFile is a file that a comparison adds lines to, or may.
type ChangedFile struct {
	// Name is from the top of the repository.
	Name  string
	IsNew bool
	// Hunks is its unified diff without a header. It is empty if GitHub finds that too large, or the file binary.
	Hunks string
}

// Parents lists a commit's parents, in order.
func (c *Client) Parents(ctx context.Context, commit string) ([]string, error) {
	found, _, err := c.github.Git.GetCommit(ctx, c.owner, c.name, commit)
	if err != nil {
		return nil, explain(err, "contents: read")
	}
	var parents []string
	for _, parent := range found.Parents {
		parents = append(parents, parent.GetSHA())
	}
	return parents, nil
}

// ChangedFiles compares the commit head with its merge base with base.
func (c *Client) ChangedFiles(ctx context.Context, base, head string) ([]ChangedFile, error) {
	// The pages are of commits. The first has all the files.
	comparison, _, err := c.github.Repositories.CompareCommits(ctx, c.owner, c.name, base, head, &github.ListOptions{PerPage: 1})
	if err != nil {
		return nil, explain(err, "contents: read")
	}
	if len(comparison.Files) >= maxComparedFiles {
		return nil, fmt.Errorf("GitHub lists no more than %d changed files", maxComparedFiles)
	}
	var files []ChangedFile
	for _, file := range comparison.Files {
		onlyRenamed := file.GetStatus() == "renamed" && file.GetChanges() == 0
		if file.GetStatus() != "removed" && !onlyRenamed {
			files = append(files, ChangedFile{Name: file.GetFilename(), IsNew: file.GetStatus() == "added", Hunks: file.GetPatch()})
		}
	}
	return files, nil
}
