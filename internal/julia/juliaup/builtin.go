package juliaup

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// builtinTable is in the form that scripts/juliaup-table writes. docs/releasing.md says where its versions are from.
//
//go:embed builtin.json
var builtinTable []byte

// table is the compact form of a catalog. Its lists of versions are separated by spaces.
type table struct {
	Database string                     `json:"database,omitempty"`
	Date     string                     `json:"date"`
	Channels map[string]*semver.Version `json:"channels"`
	Versions string                     `json:"versions"`
	NotBuilt map[string]string          `json:"not_built"` // by platform
}

// Builtin is the catalog as it was on its Date.
func Builtin() (*Catalog, error) {
	return parseTable(builtinTable)
}

func parseTable(text []byte) (*Catalog, error) {
	var t table
	if err := json.Unmarshal(text, &t); err != nil {
		return nil, err
	}
	catalog := newCatalog()
	catalog.Database, catalog.Date, catalog.Channels = t.Database, t.Date, t.Channels
	for _, platform := range Platforms {
		notBuilt := strings.Fields(t.NotBuilt[platform.Name])
		for version := range strings.FieldsSeq(t.Versions) {
			if !slices.Contains(notBuilt, version) {
				catalog.builds[version] = append(catalog.builds[version], platform.Name)
			}
		}
	}
	return catalog, nil
}

// Table is the content of builtin.json for this catalog, as of date.
func (c *Catalog) Table(date string) ([]byte, error) {
	t := table{Database: c.Database, Date: date, Channels: c.Channels, NotBuilt: map[string]string{}}
	for _, version := range c.Versions() {
		t.Versions = appendWord(t.Versions, version.String())
		for _, platform := range Platforms {
			if !c.Has(version, platform) {
				t.NotBuilt[platform.Name] = appendWord(t.NotBuilt[platform.Name], version.String())
			}
		}
	}
	text, err := json.MarshalIndent(t, "", "  ")
	return append(text, '\n'), err
}

func appendWord(words, word string) string {
	return strings.TrimSpace(words + " " + word)
}
