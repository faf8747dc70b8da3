// Package api is what jlci asks of GitHub's API: the pull-request comment and the results of earlier runs.
package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/hashicorp/go-retryablehttp"
)

const (
	pageSize = 100 // the most that GitHub allows
	// longestWait is how long a rate limit is sat out. A longer one is not worth a runner's minutes.
	longestWait    = 30 * time.Second
	requestTimeout = time.Minute
)

// Client talks to one repository with one token.
type Client struct {
	github      *github.Client
	owner, name string
}

// New makes a client for repository, "owner/name", on the server whose REST API is at apiURL.
func New(apiURL, repository, token string) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(apiURL, "/") + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("the API's address %q is not a URL", apiURL)
	}
	owner, name, ok := strings.Cut(repository, "/")
	if !ok {
		return nil, fmt.Errorf("the repository %q is not OWNER/NAME", repository)
	}
	if token == "" {
		return nil, errors.New("the token input is empty")
	}
	retrying := retryablehttp.NewClient()
	retrying.Logger = nil
	retrying.RetryMax = 2
	retrying.RetryWaitMin = 500 * time.Millisecond
	retrying.CheckRetry = worthRetrying
	retrying.Backoff = backoff
	retrying.ErrorHandler = retryablehttp.PassthroughErrorHandler
	retrying.HTTPClient.Timeout = requestTimeout
	// Redirects are left to the outer client, so that each one passes through authorizer.
	retrying.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := github.NewClient(&http.Client{Transport: &authorizer{base, token, &retryablehttp.RoundTripper{Client: retrying}}})
	client.BaseURL = base
	client.UserAgent = "jlci"
	return &Client{github: client, owner: owner, name: name}, nil
}

// authorizer gives the token to the API alone. go-github's own would send it wherever a download redirects.
type authorizer struct {
	api   *url.URL
	token string
	next  http.RoundTripper
}

func (a *authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == a.api.Scheme && request.URL.Host == a.api.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	return a.next.RoundTrip(request)
}

// unrepeatable marks the context of a request that may have taken effect even though it failed.
type unrepeatable struct{}

func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	if rateLimited(response) {
		wait, known := askedWait(response)
		return known && wait <= longestWait, nil
	}
	if ctx.Value(unrepeatable{}) != nil {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

func backoff(shortest, _ time.Duration, attempt int, response *http.Response) time.Duration {
	if rateLimited(response) {
		wait, _ := askedWait(response)
		return wait
	}
	return shortest << attempt
}

// rateLimited tells a rate limit, which is a 403 or a 429, from a missing permission, which is a 403 too.
func rateLimited(response *http.Response) bool {
	if response == nil {
		return false
	}
	_, asked := askedWait(response)
	return response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden && asked
}

func askedWait(response *http.Response) (time.Duration, bool) {
	if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64)
	if err != nil || response.Header.Get("X-Ratelimit-Remaining") != "0" {
		return 0, false
	}
	return time.Until(time.Unix(reset+1, 0)), true
}

// explain words a failed request for the person who reads the report. It quotes no URL,
// since that of a download is signed.
func explain(err error, permission string) error {
	var (
		primary   *github.RateLimitError
		secondary *github.AbuseRateLimitError
		refusal   *github.ErrorResponse
		transport *url.Error
	)
	switch {
	case errors.As(err, &primary), errors.As(err, &secondary), errors.As(err, &refusal) && rateLimited(refusal.Response):
		return errors.New("the token has reached GitHub's rate limit")
	case refusal != nil && refusal.Response.StatusCode == http.StatusForbidden:
		return fmt.Errorf("GitHub answered 403 Forbidden; the token needs the permission %q", permission)
	case refusal != nil:
		return fmt.Errorf("GitHub answered %d %s", refusal.Response.StatusCode, http.StatusText(refusal.Response.StatusCode))
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("GitHub did not answer in time")
	case errors.As(err, &transport):
		for errors.As(err, &transport) {
			err = transport.Err
		}
		return fmt.Errorf("GitHub could not be reached: %w", err)
	}
	return err
}

// isGone reports whether a request failed because its subject was deleted or has expired.
func isGone(err error) bool {
	var refusal *github.ErrorResponse
	return errors.As(err, &refusal) &&
		(refusal.Response.StatusCode == http.StatusNotFound || refusal.Response.StatusCode == http.StatusGone)
}
