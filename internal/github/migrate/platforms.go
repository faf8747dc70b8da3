package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/juliaup"
	"github.com/jlci/jlci/internal/matrix"
)

// runner is one that GitHub hosts. Any other has no os.
type runner struct {
	label, os, arch string
}

func readRunner(runsOn any) runner {
	if list, _ := runsOn.([]any); len(list) == 1 {
		runsOn = list[0]
	}
	label, _ := asText(runsOn)
	label = strings.ToLower(label)
	match := regexp.MustCompile(`^(ubuntu|windows|macos)-(latest|slim|[\d.]+)(-arm|-intel|-large|-xlarge)?$`).FindStringSubmatch(label)
	if match == nil {
		return runner{label: label}
	}
	r := runner{label, strings.Replace(match[1], "ubuntu", "linux", 1), "x64"}
	// From macOS 14 on, a plain label is Apple silicon.
	appleSilicon := r.os == "macos" && match[3] == "" && match[2] >= "14"
	if appleSilicon || match[3] == "-arm" || match[3] == "-xlarge" {
		r.arch = "aarch64"
	}
	return r
}

// context is what expressions see as runner.
func (r runner) context() map[string]any {
	return map[string]any{
		"os":   map[string]string{"linux": "Linux", "windows": "Windows", "macos": "macOS"}[r.os],
		"arch": map[string]string{"x64": "X64", "aarch64": "ARM64"}[r.arch],
	}
}

// platformOf names jlci's platform for a Julia of this architecture on a runner, or notes that there is none.
func (m *migration) platformOf(r runner, at matrix.Place, arch written) string {
	if r.os == "" {
		m.note(at, "The runner is not one that GitHub hosts, or could not be evaluated. Name it in runner-labels, and turn its platform on.")
		return ""
	}
	if arch.text == "?" {
		m.note(arch.at, "The architecture could not be evaluated, so the runner's own is taken. Check the include- inputs.")
	}
	name, isSynonym := map[string]string{"": r.arch, "?": r.arch, "default": r.arch, "x86_64": "x64", "arm64": "aarch64"}[arch.text]
	if !isSynonym {
		name = arch.text
	}
	name = r.os + "-" + name
	if !slices.ContainsFunc(juliaup.Platforms, func(p juliaup.Platform) bool { return p.Name == name }) {
		m.note(at, "jlci has no platform %s. To test on it, %s.", quote(name), useTheAction)
		return ""
	}
	if r.os != "macos" && r.arch == "x64" && !strings.HasSuffix(r.label, "-latest") {
		m.note(at, "jlci chooses the runner in place of %s. To keep that one, name it in runner-labels.", r.label)
	}
	return name
}

// carryPlatforms turns on, and gives, those that any leg has.
func (m *migration) carryPlatforms() (names []string) {
	cells := cellsOf(m.legs)
	for _, platform := range juliaup.Platforms {
		isUsed := slices.ContainsFunc(cells, func(c cell) bool { return c.platform == platform.Name })
		if m.setSwitch("include-"+platform.Name, isUsed); isUsed {
			names = append(names, platform.Name)
		}
	}
	return names
}
