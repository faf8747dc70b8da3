package migrate

import (
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/matrix"
)

// julias knows what names such as lts and 1.11 stand for today. It asks the matrix, so that the two cannot disagree.
type julias struct {
	pkg     *project.Project
	catalog *juliaup.Catalog
	// bound is nil if the package has none.
	bound *project.Bound
	// platforms has those with a build of each name that was asked for.
	platforms map[string][]string
	// today has the version in the legs of each name. Several names may share one.
	today map[string]string
	// takes has the versions that a word matches in the key legs, and marks those that it matches in exclude and allow-failure.
	takes, marks map[string][]string
}

func newJulias(pkg *project.Project) (*julias, error) {
	catalog, err := juliaup.Builtin()
	if err != nil {
		return nil, err
	}
	bound, err := pkg.JuliaBound()
	return &julias{pkg: pkg, catalog: catalog, bound: bound, platforms: map[string][]string{}}, err
}

// platformsOf is empty for a name that gives no leg, as one outside the bound does.
func (j *julias) platformsOf(name string) []string {
	if _, asked := j.platforms[name]; !asked {
		j.platforms[name] = nil
		isPlatform := func(input string) bool { return !strings.HasSuffix(input, "-versions") }
		for _, leg := range j.legs(matrix.Options{Versions: name, IsOn: isPlatform}) {
			j.platforms[name] = append(j.platforms[name], leg.Platform)
		}
	}
	return j.platforms[name]
}

// learn finds out how patterns treat a matrix of these names.
func (j *julias) learn(names []string) {
	j.today, j.takes, j.marks = map[string]string{}, map[string][]string{}, map[string][]string{}
	ask := func(word string) {
		j.takes[word], j.marks[word] = nil, nil
		for _, leg := range j.legs(matrix.Options{
			Versions: strings.Join(names, ","), AllowFailure: word, Plain: matrix.Variant{Legs: []string{word}},
			IsOn: func(input string) bool { return input == "include-linux-x64" },
		}) {
			if j.takes[word] = append(j.takes[word], leg.Version); leg.AllowFailure {
				j.marks[word] = append(j.marks[word], leg.Version)
			}
		}
	}
	for _, name := range names {
		// 1.10 also matches an older patch that is tested beside it, and pre an older prerelease.
		if ask(name); len(j.takes[name]) > 0 {
			j.today[name] = j.takes[name][len(j.takes[name])-1]
			ask(j.today[name])
		}
	}
}

func (j *julias) legs(options matrix.Options) []matrix.Row {
	options.Shards, options.Locate = 1, noPlace
	built, err := matrix.Build(j.pkg, options, j.catalog)
	if err != nil {
		return nil
	}
	return built.Legs
}

func noPlace(string) matrix.Place { return matrix.Place{} }

// oldestPatch is the first release within the bound, or "".
func (j *julias) oldestPatch() string {
	for _, version := range j.catalog.Versions() {
		if j.bound != nil && version.Prerelease() == "" && j.bound.Admits(version) {
			return version.String()
		}
	}
	return ""
}

func isPrerelease(name string) bool {
	return slices.Contains([]string{"pre", "rc", "beta", "alpha", "nightly"}, name)
}
