package command

import (
	"sync"

	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/session"
	"github.com/jlci/jlci/internal/settings"
)

// runOptions are all that a settings file may set, whichever command reads it.
var runOptions = sync.OnceValue(option.Of[Run])

// FindSettings reads the file that applies to these paths. A path that is wrong is for the command itself to report.
func (h *Host) FindSettings(searched ...string) (session.Settings, error) {
	found, all := session.Settings{Given: h.Given}, make([]string, len(searched))
	for i, path := range searched {
		if all[i], _ = paths.Real(path); all[i] == "" {
			return found, nil
		}
	}
	common, err := paths.Common(all)
	if err != nil {
		return found, err
	}
	file, err := settings.Find(common, h.Getenv("GITHUB_WORKSPACE"), runOptions)
	if file == nil || err != nil {
		return found, err
	}
	found.File = file
	return found, found.Check()
}

// TakeSettings gives the request its settings, which the session applies for each variant. It applies those of the outputs itself.
func (c *Run) TakeSettings(h *Host) (err error) {
	c.Settings, err = h.FindSettings(c.SearchedPaths()...)
	settled := *c
	session.Apply(c.Settings, "", &settled)
	c.Outputs, c.Debug = settled.Outputs, settled.Debug
	return err
}

// CoverIfReported turns coverage on, whatever the settings say, if one of the reports is of that.
func (c *Run) CoverIfReported() {
	if c.Outputs.WantsCoverage() {
		c.Workers.Coverage, c.Settings = true, c.Settings.With("coverage")
	}
}
