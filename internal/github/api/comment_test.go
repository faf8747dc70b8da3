package api

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jlci/jlci/internal/github/api/apitest"
)

func connect(t *testing.T) (*apitest.Server, *Client) {
	t.Helper()
	t.Parallel()
	server := apitest.New(t)
	server.Head = "head"
	client, err := New(server.URL, apitest.Repository, apitest.Token)
	if err != nil {
		t.Fatal(err)
	}
	return server, client
}

var ours = Comment{PullRequest: 7, HeadSHA: "head", Workflow: ".github/workflows/ci.yml"}

func mustWrite(t *testing.T, client *Client, comment Comment, body string) {
	t.Helper()
	if err := client.WriteComment(t.Context(), comment, body); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func TestEachWorkflowAndScopeKeepsOneCommentOnAnyPage(t *testing.T) {
	server, client := connect(t)
	server.Comments = slices.Repeat([]apitest.Comment{{Author: "someone", Body: "hello"}}, 250)
	other, scoped := ours, ours
	other.Workflow, scoped.Scope = "other.yml", "a --> b"
	for _, body := range []string{"first", "second"} {
		for _, comment := range []Comment{ours, other, scoped} {
			mustWrite(t, client, comment, body)
		}
	}
	if len(server.Comments) != 253 {
		t.Fatalf("%d comments, want 253", len(server.Comments))
	}
	for _, comment := range server.Comments[250:] {
		if _, visible, _ := strings.Cut(comment.Body, "-->"); visible != "\nsecond" {
			t.Errorf("the comment shows %q", visible)
		}
	}
}

func TestOnlyTheTokensOwnCommentIsEdited(t *testing.T) {
	server, client := connect(t)
	foreign := []apitest.Comment{
		{Author: "someone", Body: ours.marker() + "\ncopied"},
		{Author: "other-app[bot]", Body: ours.marker() + "\ncopied"},
		{Author: apitest.Login, Body: "another workflow's output: " + ours.marker()},
	}
	server.Comments = slices.Clone(foreign)
	mustWrite(t, client, ours, "report")
	if len(server.Comments) != 4 || !slices.Equal(server.Comments[:3], foreign) {
		t.Errorf("comments: %q", server.Comments)
	}
}

func TestAnOldCommitWritesNothing(t *testing.T) {
	server, client := connect(t)
	server.Head = "newer"
	if err := client.WriteComment(t.Context(), ours, "green"); !errors.Is(err, ErrOutdated) || len(server.Comments) != 0 {
		t.Errorf("got %v and %q", err, server.Comments)
	}
}

func TestABodyOfTheMaximumLengthIsAccepted(t *testing.T) {
	_, client := connect(t)
	mustWrite(t, client, ours, strings.Repeat("x", ours.MaxBodyLength()))
	wantError(t, client.WriteComment(t.Context(), ours, strings.Repeat("x", ours.MaxBodyLength()+1)), "422")
}

func TestACommentDeletedMeanwhileIsAddedAgain(t *testing.T) {
	server, client := connect(t)
	mustWrite(t, client, ours, "first")
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPatch {
			return false
		}
		server.Comments = nil
		apitest.Refuse(w, http.StatusNotFound)
		return true
	}
	mustWrite(t, client, ours, "second")
	if len(server.Comments) != 1 || !strings.HasSuffix(server.Comments[0].Body, "second") {
		t.Errorf("comments: %q", server.Comments)
	}
}

func TestRefusals(t *testing.T) {
	inAnHour := strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10)
	exhausted := map[string]string{"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": inAnHour}
	for name, c := range map[string]struct {
		method   string
		status   int
		headers  map[string]string
		refusals int // how many there are before GitHub accepts the request
		tries    int
		err      string
	}{
		"read-only token":       {"POST", 403, map[string]string{"X-Ratelimit-Remaining": "9", "X-Ratelimit-Reset": inAnHour}, 9, 1, `"pull-requests: write"`},
		"primary limit as 403":  {"GET", 403, exhausted, 9, 1, "rate limit"},
		"primary limit as 429":  {"GET", 429, exhausted, 9, 1, "rate limit"},
		"limit with no end":     {"GET", 429, nil, 9, 1, "rate limit"},
		"long secondary limit":  {"POST", 403, map[string]string{"Retry-After": "600"}, 9, 1, "rate limit"},
		"short limit as 403":    {"POST", 403, map[string]string{"Retry-After": "0"}, 1, 2, ""},
		"short limit as 429":    {"POST", 429, map[string]string{"Retry-After": "0"}, 2, 3, ""},
		"passing outage":        {"GET", 502, nil, 1, 3, ""},
		"lasting outage":        {"GET", 500, nil, 9, 3, "500 Internal Server Error"},
		"outage while creating": {"POST", 500, nil, 1, 1, "500"}, // the comment may exist now
	} {
		t.Run(name, func(t *testing.T) {
			server, client := connect(t)
			tries := 0
			server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
				if r.Method != c.method {
					return false
				}
				if tries++; tries > c.refusals {
					return false
				}
				for name, value := range c.headers {
					w.Header().Set(name, value)
				}
				apitest.Refuse(w, c.status)
				return true
			}
			err := client.WriteComment(t.Context(), ours, "report")
			if c.err != "" {
				wantError(t, err, c.err)
			} else if err != nil || len(server.Comments) != 1 {
				t.Errorf("got %v and %q", err, server.Comments)
			}
			if tries != c.tries {
				t.Errorf("%d requests, want %d", tries, c.tries)
			}
		})
	}
}
