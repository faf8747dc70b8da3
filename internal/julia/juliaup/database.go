package juliaup

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/jlci/jlci/internal/textfile"
)

// maxDatabaseSize is in bytes. The largest real database has about 100,000.
const maxDatabaseSize = 16 << 20

// ReadFolder reads versiondb-<triplet>.json of every platform from dir.
func ReadFolder(dir string) (*Catalog, error) {
	databases := make([]*database, len(Platforms))
	for i, platform := range Platforms {
		path := filepath.Join(dir, "versiondb-"+platform.Triplet+".json")
		text, err := textfile.Read(path, maxDatabaseSize)
		if err != nil {
			return nil, err
		}
		if databases[i], err = parseDatabase(text, platform); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return combine(databases)
}

// database is the content of one of juliaup's files, each of which is for one platform.
type database struct {
	version  string
	platform Platform
	channels map[string]*semver.Version // by name without the suffix
}

// parseDatabase reads only channels with the platform's suffix: on Apple silicon, a bare 1.6.7 is the Intel build.
func parseDatabase(text []byte, platform Platform) (*database, error) {
	var file struct {
		Version           string
		AvailableChannels map[string]struct{ Version string }
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("not a juliaup version database: %w", err)
	}
	if file.AvailableChannels == nil {
		return nil, errors.New("not a juliaup version database: it has no AvailableChannels")
	}
	parsed := &database{file.Version, platform, map[string]*semver.Version{}}
	for channel, target := range file.AvailableChannels {
		name, native := strings.CutSuffix(channel, "~"+platform.Arch)
		number, _, _ := strings.Cut(target.Version, "+")
		named := slices.Contains(namedChannels, name)
		if !native || !named && name != number {
			continue
		}
		version, err := semver.StrictNewVersion(number)
		switch {
		case err != nil && named:
			return nil, fmt.Errorf("the channel %s points at %.40q, which is not a version", channel, target.Version)
		case named || err == nil && version.Major() >= 1 && version.Prerelease() == "":
			parsed.channels[name] = version
		}
	}
	return parsed, nil
}

// combine relies on how juliaup makes its databases: a named channel is the same version on every
// platform, and is absent where that version has no build.
func combine(databases []*database) (*Catalog, error) {
	catalog := newCatalog()
	catalog.Database = databases[0].version
	for _, db := range databases {
		for name, version := range db.channels {
			if slices.Contains(namedChannels, name) && catalog.Channels[name] == nil {
				catalog.Channels[name] = version
			}
			if !catalog.Has(version, db.platform) {
				catalog.builds[version.String()] = append(catalog.builds[version.String()], db.platform.Name)
			}
		}
	}
	for _, name := range []string{"release", "lts"} {
		if catalog.Channels[name] == nil {
			return nil, fmt.Errorf("no juliaup version database has the channel %s", name)
		}
	}
	return catalog, nil
}
