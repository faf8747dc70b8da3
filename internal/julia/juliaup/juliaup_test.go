package juliaup_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/juliaup/juliauptest"
)

// defaultTable is juliauptest.Default as a table: nothing below 1.0, no prerelease that no channel
// points at, and no Intel build counted for Apple silicon.
const defaultTable = `{
  "database": "1.0.7",
  "date": "2030-01-02",
  "channels": {
    "alpha": "1.13.0-rc3",
    "beta": "1.13.0-rc3",
    "lts": "1.10.12",
    "rc": "1.13.0-rc3",
    "release": "1.12.7"
  },
  "versions": "1.0.4 1.0.5 1.1.1 1.4.2 1.6.0 1.6.7 1.7.2 1.7.3 1.9.4 1.10.2 1.10.9 1.10.12 1.11.9 1.12.6 1.12.7 1.13.0-rc3",
  "not_built": {
    "macos-aarch64": "1.0.4 1.0.5 1.1.1 1.4.2 1.6.0 1.6.7 1.7.3"
  }
}
`

func wantDefault(t *testing.T, catalog *juliaup.Catalog, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if table, err := catalog.Table("2030-01-02"); err != nil || string(table) != defaultTable {
		t.Errorf("got %s, %v", table, err)
	}
}

func TestReadFolder(t *testing.T) {
	catalog, err := juliaup.ReadFolder(juliauptest.Default().Folder(t))
	wantDefault(t, catalog, err)
}

func TestDamagedFolders(t *testing.T) {
	const name = "versiondb-i686-pc-windows-msvc.json"
	for content, want := range map[string]string{
		`{"AvailableChannels": {"1.`: name + ": not a juliaup version database",
		`{}`:                         name + ": not a juliaup version database",
		`{"AvailableChannels": {"lts~x86": {"Version": "soon"}}}`: `lts~x86 points at "soon"`,
	} {
		dir := juliauptest.Default().Folder(t)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := juliaup.ReadFolder(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
	if _, err := juliaup.ReadFolder(t.TempDir()); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("an empty folder: got %v", err)
	}
	if _, err := juliaup.ReadFolder(juliauptest.Releases{Versions: []string{"1.0.0"}}.Folder(t)); err == nil || !strings.Contains(err.Error(), "release") {
		t.Errorf("no channels: got %v", err)
	}
}

func TestBuiltinIsWhatTheGeneratorWrites(t *testing.T) {
	catalog, err := juliaup.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := time.Parse(time.DateOnly, catalog.Date); err != nil {
		t.Error(err)
	}
	written, _ := os.ReadFile("builtin.json")
	if again, err := catalog.Table(catalog.Date); err != nil || string(again) != string(written) {
		t.Errorf("got %s, %v", again, err)
	}
	for _, platform := range juliaup.Platforms {
		if got, want := catalog.Has(semver.MustParse("1.6.7"), platform), platform.Name != "macos-aarch64"; got != want {
			t.Errorf("1.6.7 on %s: %v", platform.Name, got)
		}
	}
}

func fetch(ctx context.Context, t *testing.T, handler http.HandlerFunc) (*juliaup.Catalog, error) {
	mirror := httptest.NewServer(http.StripPrefix("/mirror", handler))
	defer mirror.Close()
	server, err := juliaup.NewServer(strings.Replace(mirror.URL, "//", "//user:hunter2@", 1) + "/mirror/")
	if err != nil {
		t.Fatal(err)
	}
	return server.Fetch(ctx)
}

func TestFetchRetries(t *testing.T) {
	for name, fail := range map[string]func(http.ResponseWriter){
		"503": func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) },
		"429": func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) },
		"cut short": func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "1000")
			_, _ = w.Write([]byte("1."))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var failed sync.Map
			catalog, err := fetch(t.Context(), t, func(w http.ResponseWriter, r *http.Request) {
				if _, again := failed.LoadOrStore(r.URL.Path, true); again {
					juliauptest.Default().ServeHTTP(w, r)
				} else {
					fail(w)
				}
			})
			wantDefault(t, catalog, err)
		})
	}
}

func TestFetchNamesWhatWentWrong(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"RELEASECHANNELDBVERSION: 500 Internal Server Error": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		`expected a version, found "<html>"`:                 func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) },
		"over the limit":                                     func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 17<<20)) },
		"aarch64-apple-darwin.json: 404 Not Found": func(w http.ResponseWriter, r *http.Request) {
			r.URL.Path = strings.Replace(r.URL.Path, "aarch64-apple", "absent", 1)
			juliauptest.Default().ServeHTTP(w, r)
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			if _, err := fetch(t.Context(), t, handler); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestFetchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := fetch(ctx, t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// NewServer only reads the address; nothing is contacted here.
func TestServerAddresses(t *testing.T) {
	for address, valid := range map[string]bool{
		"": true, "https://mirror.example/julia": true, "http://localhost:8080": true, "http://[::1]:8080": true,
		"http://mirror.example": false, "mirror.example": false, "https://": false, "%": false,
	} {
		if _, err := juliaup.NewServer(address); (err == nil) != valid {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
