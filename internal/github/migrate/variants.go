package migrate

import (
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/github/caller"
	"github.com/jlci/jlci/internal/matrix"
)

// variant is the old legs that have the same settings, and what the settings file says about its new ones.
type variant struct {
	matrix.Variant
	old []*oldLeg
	// settings are those that not every leg has, under the keys of oldLeg's.
	settings map[string]string
	// isPlain is true for the legs that need no variant.
	isPlain bool
}

// carryVariants gives the new matrix the old one's combinations. It comes after what all legs share has been taken from them.
func (m *migration) carryVariants() error {
	m.julias.learn(namesOf(cellsOf(m.legs)))
	variants := m.groupLegs()
	m.carryAllowedFailures(variants)
	m.carryTimeouts(variants)
	m.carryCells(variants)
	nameVariants(variants)
	m.Settings = settingsText(variants)
	return m.checkMatrix(variants)
}

// groupLegs keeps the old order, but for the package's own tests to come before those of other packages.
func (m *migration) groupLegs() (variants []*variant) {
	byText := map[string]*variant{}
	for _, leg := range slices.Concat(where(m.legs, (*oldLeg).isUsual), where(m.legs, (*oldLeg).isOldest), where(m.legs, (*oldLeg).isDownstream)) {
		settings := map[string]string{}
		for key, value := range leg.settings {
			settings[key] = value.text
		}
		text := strings.Join(optionLines(settings), "\n")
		if byText[text] == nil {
			byText[text] = &variant{settings: settings, isPlain: text == ""}
			variants = append(variants, byText[text])
		}
		byText[text].old = append(byText[text].old, leg)
	}
	return variants
}

// plainOf is nil if every leg needs a variant.
func plainOf(variants []*variant) *variant {
	if at := slices.IndexFunc(variants, func(v *variant) bool { return v.isPlain }); at >= 0 {
		return variants[at]
	}
	return nil
}

// carryCells gives the workflow the Julias of the plain legs, or of the largest variant. The others add to those, and choose among them.
func (m *migration) carryCells(variants []*variant) {
	main := plainOf(variants)
	if main == nil {
		main = slices.MaxFunc(variants, func(a, b *variant) int { return len(cellsOf(a.old)) - len(cellsOf(b.old)) })
	}
	shared, platforms := namesOf(cellsOf(main.old)), m.carryPlatforms()
	m.carryVersions(shared)
	isRegular, listed := true, 0
	for _, v := range variants {
		cells := cellsOf(v.old)
		if added := without(namesOf(cells), shared); len(added) > 0 {
			v.Versions = added
		}
		grid := m.julias.grid(slices.Concat(shared, v.Versions), platforms)
		if others := without(grid, cells); len(others) > 0 {
			v.Legs = m.julias.patternsToRun(without(grid, others), others)
		}
		isRegular = isRegular && len(cells) == len(cellsOf(main.old)) && len(without(cells, cellsOf(main.old))) == 0
		listed += len(v.Legs)
	}
	// Where all have the same gaps, one exclude can say so. Without variants that spares the settings file.
	cells := cellsOf(main.old)
	excluded, missed := m.julias.patternsToMark(without(m.julias.grid(shared, platforms), cells), cells)
	if isRegular && len(missed) == 0 && (len(excluded) <= listed || len(variants) == 1 && main.isPlain) {
		m.set("exclude", strings.Join(excluded, ","))
		for _, v := range variants {
			v.Legs = nil
		}
	}
}

// checkMatrix refuses what GitHub would, before anything is written.
func (m *migration) checkMatrix(variants []*variant) error {
	values, err := inputs.Matrix.Resolve(nil, m.With, inputs.NoTrigger)
	if err != nil {
		return err
	}
	options := caller.Sources{}.MatrixOptions(values, nil)
	options.Plain = matrix.Variant{Legs: []string{}, Locate: noPlace}
	for _, v := range variants {
		if v.Locate = noPlace; v.isPlain {
			options.Plain = v.Variant
		} else {
			options.Variants = append(options.Variants, v.Variant)
		}
	}
	_, err = matrix.Build(m.julias.pkg, options, m.julias.catalog)
	return err
}
