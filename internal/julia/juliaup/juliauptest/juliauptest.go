// Package juliauptest stands in for juliaup's server and its databases.
package juliauptest

import (
	"encoding/json"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/textfile"
)

// DatabaseVersion is the version of every database made here.
const DatabaseVersion = "1.0.7"

// Releases is what has been released.
type Releases struct {
	Versions []string
	Channels map[string]string
	NotBuilt map[string][]string // versions by platform name
}

// Default is a few releases, with 1.12.7 as the release, 1.10.12 as LTS, and a candidate for 1.13.
func Default() Releases {
	return Releases{
		Versions: strings.Fields("0.7.0 1.0.4 1.0.5 1.1.1 1.4.2 1.6.0 1.6.7 1.7.2 1.7.3 1.9.4 1.10.2 1.10.9 1.10.12 1.11.9 " +
			"1.12.0-rc1 1.12.6 1.12.7 1.13.0-rc3"),
		Channels: map[string]string{"release": "1.12.7", "lts": "1.10.12", "rc": "1.13.0-rc3", "beta": "1.13.0-rc3", "alpha": "1.13.0-rc3"},
		NotBuilt: map[string][]string{"macos-aarch64": strings.Fields("0.7.0 1.0.4 1.0.5 1.1.1 1.4.2 1.6.0 1.6.7 1.7.3")},
	}
}

// database has the shape of a real one: minor channels, and channels for an Intel build that the platform can emulate.
func (w Releases) database(platform juliaup.Platform) []byte {
	targets := map[string]string{}
	for _, version := range w.Versions {
		targets[version] = version
		targets[strings.Join(strings.Split(version, ".")[:2], ".")] = version
	}
	maps.Copy(targets, w.Channels)
	channels := map[string]map[string]string{}
	for name, version := range targets {
		if platform.Name == "macos-aarch64" {
			channels[name] = map[string]string{"Version": version + "+0.x64"}
			channels[name+"~x64"] = channels[name]
		}
		if !slices.Contains(w.NotBuilt[platform.Name], version) {
			channels[name] = map[string]string{"Version": version + "+0." + platform.Arch}
			channels[name+"~"+platform.Arch] = channels[name]
		}
	}
	text, _ := json.Marshal(map[string]any{"AvailableChannels": channels, "Version": DatabaseVersion})
	return text
}

// Folder writes the databases into a new folder, for --version-db.
func (w Releases) Folder(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for _, platform := range juliaup.Platforms {
		if err := textfile.WriteBytes(filepath.Join(dir, "versiondb-"+platform.Triplet+".json"), w.database(platform)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// ServeHTTP answers as juliaup's server does, for JULIAUP_SERVER.
func (w Releases) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	if request.URL.Path == "/juliaup/RELEASECHANNELDBVERSION" {
		_, _ = response.Write([]byte(DatabaseVersion + "\n"))
		return
	}
	for _, platform := range juliaup.Platforms {
		if request.URL.Path == "/juliaup/versiondb/versiondb-"+DatabaseVersion+"-"+platform.Triplet+".json" {
			_, _ = response.Write(w.database(platform))
			return
		}
	}
	http.NotFound(response, request)
}
