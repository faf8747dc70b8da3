package project

import "github.com/BurntSushi/toml"

// JuliaBoundLine is the line of the bound on Julia, or 0 if there is none.
func (p *Project) JuliaBoundLine() int {
	if _, bounded := p.Compat["julia"]; !bounded {
		return 0
	}
	return p.position(toml.Key{"compat", "julia"}).Line
}
