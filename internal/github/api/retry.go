package api

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// maxRateLimitWait is the longest that jlci waits for a rate limit to end. A longer wait is not worth a runner's minutes.
const maxRateLimitWait = 30 * time.Second

// noRetry marks the context of a request that may have taken effect even though it failed.
type noRetry struct{}

func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if rateLimited(response) {
		wait, known := retryAfter(response)
		return known && wait <= maxRateLimitWait, nil
	}
	if ctx.Value(noRetry{}) != nil {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

func backoff(shortest, _ time.Duration, attempt int, response *http.Response) time.Duration {
	if rateLimited(response) {
		wait, _ := retryAfter(response)
		return wait
	}
	return shortest << attempt
}

// rateLimited tells a rate limit, which is a 403 or a 429, from a missing permission, which is a 403 too.
func rateLimited(response *http.Response) bool {
	if response == nil {
		return false
	}
	_, hasRetryAfter := retryAfter(response)
	return response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden && hasRetryAfter
}

func retryAfter(response *http.Response) (time.Duration, bool) {
	if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64)
	if err != nil || response.Header.Get("X-Ratelimit-Remaining") != "0" {
		return 0, false
	}
	return time.Until(time.Unix(reset+1, 0)), true
}
