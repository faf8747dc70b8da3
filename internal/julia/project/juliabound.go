package project

import (
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"
)

// JuliaBound is the project's bound on Julia itself, or nil if it has none.
func (p *Project) JuliaBound() (*Bound, error) {
	text, ok := p.Compat["julia"]
	if !ok {
		for name := range p.Compat {
			if strings.EqualFold(name, "julia") {
				return nil, p.errorAt(toml.Key{"compat", name}, fmt.Sprintf("[compat] has %s; Pkg reads only julia, in lower case", name))
			}
		}
		return nil, nil
	}
	bound, err := ParseBound(text)
	if err != nil {
		return nil, p.errorAt(toml.Key{"compat", "julia"}, fmt.Sprintf("julia = %.200q is not a bound that Pkg accepts: %v", text, err))
	}
	return bound, nil
}

// JuliaBoundLine is the line of the bound on Julia, or 0 if there is none.
func (p *Project) JuliaBoundLine() int {
	if _, bounded := p.Compat["julia"]; !bounded {
		return 0
	}
	return PositionOf(p.text, toml.Key{"compat", "julia"}).Line
}
