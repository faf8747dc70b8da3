// Package api is jlci's use of GitHub's API: the pull-request comment and the results of earlier runs.
package api

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
	"github.com/hashicorp/go-retryablehttp"
)

const (
	pageSize       = 100 // the most that GitHub allows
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
	retrying.CheckRetry = shouldRetry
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
