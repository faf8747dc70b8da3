package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/google/go-github/v62/github"
)

// explain describes a failed request for the person who reads the report. It quotes no URL,
// since that of a download is signed.
func explain(err error, permission string) error {
	var (
		primary       *github.RateLimitError
		secondary     *github.AbuseRateLimitError
		errorResponse *github.ErrorResponse
		transport     *url.Error
	)
	switch {
	case errors.As(err, &primary), errors.As(err, &secondary), errors.As(err, &errorResponse) && rateLimited(errorResponse.Response):
		return errors.New("the token has reached GitHub's rate limit")
	case errorResponse != nil && errorResponse.Response.StatusCode == http.StatusForbidden:
		return fmt.Errorf("GitHub answered 403 Forbidden; the token needs the permission %q", permission)
	case errorResponse != nil:
		return fmt.Errorf("GitHub answered %d %s", errorResponse.Response.StatusCode, http.StatusText(errorResponse.Response.StatusCode))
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
	var errorResponse *github.ErrorResponse
	return errors.As(err, &errorResponse) &&
		(errorResponse.Response.StatusCode == http.StatusNotFound || errorResponse.Response.StatusCode == http.StatusGone)
}
