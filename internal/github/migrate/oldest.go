package migrate

import (
	"strings"

	"github.com/jlci/jlci/internal/matrix"
)

var downgradeSteps = []string{"julia-actions/julia-downgrade-compat", "cjdoris/julia-downgrade-compat-action"}

// bundled are the packages that come with Julia, and so have no older version to skip.
var bundled = strings.Fields(`Artifacts Base64 CRC32c Dates DelimitedFiles Distributed Downloads FileWatching Future InteractiveUtils
	LazyArtifacts LibGit2 Libdl LinearAlgebra Logging Markdown Mmap Pkg Printf Profile REPL Random SHA Serialization SharedArrays Sockets
	SparseArrays Statistics SuiteSparse TOML Tar Test UUIDs Unicode`)

// readDowngrade marks a leg that lowers its dependencies before it tests.
func (m *migration) readDowngrade(leg *oldLeg) {
	s := leg.stepUsing(downgradeSteps...)
	if s == nil {
		return
	}
	leg.settings[resolveKey] = written{"oldest", leg.job.at(s.line)}
	m.carried[s] = true
	at := func(input string) matrix.Place { return leg.job.at(s.With.input(input).Line) }
	skip, _ := leg.contexts.textOf(s.With.input("skip"))
	if skipped := without(strings.Fields(strings.ReplaceAll(skip, ",", " ")), bundled); len(skipped) > 0 {
		m.note(at("skip"), `resolve = "oldest" cannot skip %s. If an old version of one fails, raise its bound under [compat].`, quote(strings.Join(skipped, ", ")))
	}
	if mode, _ := leg.contexts.textOf(s.With.input("mode")); mode == "alldeps" || mode == "all" {
		m.note(at("mode"), `The mode %s is left out. resolve = "oldest" lowers the dependencies that have a bound under [compat].`, mode)
	}
}
