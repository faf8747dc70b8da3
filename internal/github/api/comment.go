package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v62/github"
)

const commentLimit = 65536

// ErrOutdated is returned to a run whose commit is no longer the pull request's head.
var ErrOutdated = errors.New("the pull request has moved on to another commit")

// Comment is the one comment that a workflow keeps on a pull request for a scope.
type Comment struct {
	PullRequest int
	// HeadSHA is the commit of the pull request that this run tested.
	HeadSHA         string
	Workflow, Scope string
	// EditOnly leaves a pull request that has no such comment without one.
	EditOnly bool
}

// marker opens the comment. It is not looked for further in, where a test's output could contain it.
func (c Comment) marker() string {
	return fmt.Sprintf("<!-- jlci report workflow=%s scope=%s -->", url.QueryEscape(c.Workflow), url.QueryEscape(c.Scope))
}

// MaxBodyLength is the longest body that GitHub accepts beside the comment's hidden marker.
func (c Comment) MaxBodyLength() int {
	return commentLimit - len(c.marker()) - len("\n")
}

// WriteComment edits the comment in place, or adds it.
func (c *Client) WriteComment(ctx context.Context, comment Comment, body string) error {
	return explain(c.writeComment(ctx, comment, body), "pull-requests: write")
}

func (c *Client) writeComment(ctx context.Context, comment Comment, body string) error {
	existing, err := c.findComment(ctx, comment)
	if err != nil || existing == nil && comment.EditOnly {
		return err
	}
	// The head is asked for last, to leave the least time for a push between the check and the write.
	pull, _, err := c.github.PullRequests.Get(ctx, c.owner, c.name, comment.PullRequest)
	if err != nil {
		return err
	}
	if pull.GetHead().GetSHA() != comment.HeadSHA {
		return ErrOutdated
	}
	text := &github.IssueComment{Body: github.String(comment.marker() + "\n" + body)}
	if existing != nil {
		_, _, err = c.github.Issues.EditComment(ctx, c.owner, c.name, existing.GetID(), text)
		if !isGone(err) {
			return err
		}
	}
	if comment.EditOnly {
		return nil
	}
	_, _, err = c.github.Issues.CreateComment(context.WithValue(ctx, noRetry{}, true), c.owner, c.name, comment.PullRequest, text)
	return err
}

// findComment returns the token's oldest comment with the marker, or nil.
func (c *Client) findComment(ctx context.Context, wanted Comment) (*github.IssueComment, error) {
	marker, self := wanted.marker(), ""
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: pageSize}}
	for {
		comments, response, err := c.github.Issues.ListComments(ctx, c.owner, c.name, wanted.PullRequest, options)
		if err != nil {
			return nil, err
		}
		for _, comment := range comments {
			if !strings.HasPrefix(comment.GetBody(), marker) {
				continue
			}
			if self == "" {
				if self, err = c.login(ctx); err != nil {
					return nil, err
				}
			}
			if comment.GetUser().GetLogin() == self {
				return comment, nil
			}
		}
		if options.Page = response.NextPage; options.Page == 0 {
			return nil, nil
		}
	}
}

// login is who the token writes as. Only GraphQL gives that for the token of a workflow or an app;
// REST's /user refuses them.
func (c *Client) login(ctx context.Context) (string, error) {
	endpoint := "graphql"
	if strings.HasSuffix(c.github.BaseURL.Path, "/api/v3/") { // GitHub Enterprise Server
		endpoint = "../graphql"
	}
	request, err := c.github.NewRequest(http.MethodPost, endpoint, map[string]string{"query": "{viewer{login}}"})
	if err != nil {
		return "", err
	}
	var answer struct {
		Data   struct{ Viewer struct{ Login string } }
		Errors []struct{ Message string }
	}
	if _, err := c.github.Do(ctx, request, &answer); err != nil {
		return "", err
	}
	if len(answer.Errors) > 0 {
		return "", fmt.Errorf("GitHub did not say whose token this is: %s", answer.Errors[0].Message)
	}
	return answer.Data.Viewer.Login, nil
}
