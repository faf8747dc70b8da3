package pool

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
)

// When a Julia worker may serve another run. A worker has loaded code and run setups, so any doubt replaces it,
// unless the settings ask for reloading.

// keyOf covers all that a worker is started with. Setups count by their text, which may not be what is on disk.
func keyOf(e *juliaEnvironment) string {
	// Julia writes its coverage counters only as it exits.
	if !e.KeepWorkers || e.Coverage || e.Editor != nil && e.Editor.LaunchDebugger != nil {
		return ""
	}
	pkg := *e.pkg
	if e.Reloads {
		pkg.Setups = nil
	}
	text, err := json.Marshal([]any{e.Options, e.Root, e.UpstreamDir, e.CacheDir, e.julia, e.julia.Path, e.julia.Env, e.julia.LoadPath, pkg, e.forScript, e.Reloads, e.Editor})
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

func (e *juliaEnvironment) Key() string {
	return e.key
}

func (e *juliaEnvironment) UpToDate() bool {
	if e.Reloads {
		// Pool.Reload has just looked.
		isReloaded := e.isReloaded
		e.isReloaded = false
		return isReloaded
	}
	return e.sandbox.UpToDate() && maps.Equal(e.readFiles(), e.files)
}
