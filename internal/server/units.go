package server

import (
	"regexp"
	"slices"
	"strings"
)

// Checking a request for a run, and joining each of its work units to what that names.

const (
	maxProcessCount = 1024
	// maxLine bounds the empty lines that a worker puts before code, to number it.
	maxLine = 10_000_000
)

// hasScheme does not take a drive's letter for one.
var hasScheme = regexp.MustCompile(`^[A-Za-z][\w+.-]+:`)

// unit is one item in one environment.
type unit struct {
	workUnit
	item *testItem
	env  *environment

	hasStarted, hasPrinted, hasVerdict bool
	// process made the last attempt. It is nil if that had ended by then.
	process *process
	// failedSets are those of a script, in order.
	failedSets []failedSet
}

// environment is a testEnvironment with its package's folder.
type environment struct {
	testEnvironment
	folder
}

// itemKey has the package, since two checkouts of one give their items the same ids.
type itemKey struct{ id, packagePath string }

func unitsOf(params *createTestRunParams) ([]*unit, error) {
	if params.MaxProcessCount < 0 || params.MaxProcessCount > maxProcessCount {
		return nil, invalid("maxProcessCount is %d; expected 1 to %d, or 0 for the default", params.MaxProcessCount, maxProcessCount)
	}
	for i, uri := range params.CoverageRootURIs {
		// A workspace may have folders of other schemes, which hold no file that is measured.
		if !hasScheme.MatchString(uri) {
			return nil, invalid("coverageRootUris[%d] is %q; expected a URI, such as file:///folder", i, uri)
		}
	}
	environments, err := environmentsOf(params.TestEnvironments)
	if err != nil {
		return nil, err
	}
	items, err := itemsOf(params.TestItems)
	if err != nil {
		return nil, err
	}
	for i, setup := range params.TestSetups {
		if !slices.Contains([]string{moduleKind, snippetKind}, setup.Kind) {
			return nil, invalid("testSetups[%d].kind is %q; expected module or snippet", i, setup.Kind)
		}
		if setup.Line > maxLine {
			return nil, invalid("testSetups[%d].line is over the limit of %d", i, maxLine)
		}
	}
	units, seen := make([]*unit, len(params.WorkUnits)), map[[2]string]bool{}
	for i, given := range params.WorkUnits {
		u, key := &unit{workUnit: given, env: environments[given.TestEnvID]}, [2]string{given.TestItemID, given.TestEnvID}
		if u.env == nil {
			return nil, invalid("workUnits[%d] names the environment %q, which is not in testEnvironments", i, u.TestEnvID)
		}
		u.item, u.LogLevel = items[itemKey{u.TestItemID, u.env.path}], strings.ToLower(u.LogLevel)
		switch {
		case u.item == nil:
			return nil, invalid("workUnits[%d] names the item %q, which is not in testItems with the packageUri of its environment", i, u.TestItemID)
		case seen[key]:
			return nil, invalid("workUnits[%d] names the item %q a second time for the environment %q", i, u.TestItemID, u.TestEnvID)
		case !slices.Contains([]string{"debug", "info", "warn", "error"}, u.LogLevel):
			return nil, invalid("workUnits[%d].logLevel is %q; expected Debug, Info, Warn or Error", i, given.LogLevel)
		case u.Timeout < 0:
			return nil, invalid("workUnits[%d].timeout is %g; expected a number of seconds", i, u.Timeout)
		}
		units[i], seen[key] = u, true
	}
	return units, nil
}

func environmentsOf(given []testEnvironment) (map[string]*environment, error) {
	byID := map[string]*environment{}
	for i, env := range given {
		switch {
		case byID[env.ID] != nil:
			return nil, invalid("testEnvironments[%d] has the id %q of an earlier one", i, env.ID)
		// Clients of the protocol also say Run for Normal.
		case !slices.Contains([]string{normalMode, "Run", coverageMode, debugMode}, env.Mode):
			return nil, invalid("testEnvironments[%d].mode is %q; expected Normal, Coverage or Debug", i, env.Mode)
		case !slices.Contains([]string{"", "auto", "yes", "no"}, env.CheckBounds):
			return nil, invalid("testEnvironments[%d].checkBounds is %q; expected auto, yes or no", i, env.CheckBounds)
		}
		byID[env.ID] = &environment{env, folderAt(env.PackageURI)}
	}
	return byID, nil
}

func itemsOf(given []testItem) (map[itemKey]*testItem, error) {
	byKey := make(map[itemKey]*testItem, len(given))
	for i := range given {
		item := &given[i]
		switch item.OptionSkip.(type) {
		case nil, bool, string:
		default:
			return nil, invalid("testItems[%d].optionSkip is %v; expected true, false or the text of a condition", i, item.OptionSkip)
		}
		key := itemKey{item.ID, pathOf(item.PackageURI)}
		switch earlier := byKey[key]; {
		case item.ID == "":
			return nil, invalid("testItems[%d].id is empty", i)
		case max(item.Line, item.CodeLine) > maxLine:
			return nil, invalid("testItems[%d] has a line over the limit of %d", i, maxLine)
		// A client may list an item once for each of its environments.
		case earlier != nil && (earlier.Code != item.Code || earlier.URI != item.URI):
			return nil, invalid("testItems[%d] has the id %q of another item of its package", i, item.ID)
		}
		byKey[key] = item
	}
	return byKey, nil
}
