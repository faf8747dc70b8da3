package juliaup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/sync/errgroup"

	"github.com/jlci/jlci/internal/textfile"
)

const (
	defaultServer  = "https://julialang-s3.julialang.org"
	retries        = 3
	requestTimeout = 15 * time.Second
	fetchTimeout   = 45 * time.Second // for everything, however long a Retry-After header asks to wait
)

// Server is juliaup's server or a mirror of it.
type Server struct {
	url    *url.URL
	client *retryablehttp.Client
}

// NewServer takes the value of JULIAUP_SERVER, under juliaup's own rule for it. Empty means the official server.
func NewServer(address string) (*Server, error) {
	if address == "" {
		address = defaultServer
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || !isHTTPSOrLoopback(parsed) {
		return nil, fmt.Errorf("JULIAUP_SERVER must be an https:// address such as %s, or an http:// one on localhost", defaultServer)
	}
	client := retryablehttp.NewClient()
	client.Logger = nil
	client.RetryMax = retries
	client.RetryWaitMin = 250 * time.Millisecond
	client.HTTPClient.Timeout = requestTimeout
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	return &Server{parsed, client}, nil
}

func isHTTPSOrLoopback(address *url.URL) bool {
	loopback := slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, address.Hostname())
	return address.Scheme == "https" || address.Scheme == "http" && loopback
}

// Fetch downloads the current databases.
func (s *Server) Fetch(ctx context.Context) (*Catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var current *semver.Version
	err := s.get(ctx, "juliaup/RELEASECHANNELDBVERSION", func(body []byte) (err error) {
		if current, err = semver.StrictNewVersion(strings.TrimSpace(string(body))); err != nil {
			return fmt.Errorf("expected a version, found %.40q", body)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	databases := make([]*database, len(Platforms))
	group, ctx := errgroup.WithContext(ctx)
	for i, platform := range Platforms {
		group.Go(func() error {
			path := fmt.Sprintf("juliaup/versiondb/versiondb-%s-%s.json", current, platform.Triplet)
			return s.get(ctx, path, func(body []byte) (err error) {
				databases[i], err = parseDatabase(body, platform)
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return combine(databases)
}

func (s *Server) get(ctx context.Context, path string, parse func(body []byte) error) error {
	address := s.url.JoinPath(path)
	body, err := s.download(ctx, address.String())
	if err == nil {
		err = parse(body)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", address.Redacted(), err)
	}
	return nil
}

func (s *Server) download(ctx context.Context, address string) ([]byte, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	var body []byte
	// Reading in the handler means that an interrupted download is retried too.
	request.SetResponseHandler(func(response *http.Response) (err error) {
		body, err = io.ReadAll(io.LimitReader(textfile.Decode(response.Body), maxDatabaseSize+1))
		return err
	})
	response, err := s.client.Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	var failure *url.Error
	switch {
	case errors.As(err, &failure):
		return nil, failure.Err // without the address, which the caller gives
	case response != nil && response.StatusCode != http.StatusOK:
		return nil, errors.New(response.Status)
	case len(body) > maxDatabaseSize:
		return nil, fmt.Errorf("the answer is over the limit of %d bytes", maxDatabaseSize)
	}
	return body, err
}
