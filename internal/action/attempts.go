package action

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/command"
)

// attemptsVariable is how the reusable workflow gives report-ci-results the files of every attempt of the run. It names a
// folder that has NAME/ATTEMPT/ for each folder of results, where NAME is the last part of that folder's path.
const attemptsVariable = "JLCI_ATTEMPTS"

// collectLastAttempts fills the folders of results from attemptsVariable, if it is set.
func (a *action) collectLastAttempts(c *command.Report) error {
	attempts := a.Getenv(attemptsVariable)
	if attempts == "" || a.singleRun {
		return nil
	}
	for _, folder := range append(slices.Clone(c.Paths), c.AllowedFailureResultsPath) {
		if folder == "" {
			continue
		}
		if err := moveLastAttempts(filepath.Join(attempts, filepath.Base(folder)), folder, a.github.RunAttempt); err != nil {
			return fmt.Errorf("cannot collect the last attempt of each leg: %w", err)
		}
	}
	return nil
}

// moveLastAttempts moves each results file and folder of logs from the last of the attempts that has one of its name.
// It goes by name, because an earlier attempt's results may be damaged or name another Julia.
func moveLastAttempts(from, to string, lastAttempt int) error {
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	for attempt := 1; attempt <= lastAttempt; attempt++ {
		folder := filepath.Join(from, strconv.Itoa(attempt))
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") { // No leg has such a name.
				continue
			}
			target := filepath.Join(to, entry.Name())
			if err := os.RemoveAll(target); err != nil {
				return err
			}
			if err := os.Rename(filepath.Join(folder, entry.Name()), target); err != nil {
				return err
			}
		}
	}
	return nil
}
