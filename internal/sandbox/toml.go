package sandbox

import (
	"strings"

	"github.com/BurntSushi/toml"

	projectfile "github.com/jlci/jlci/internal/julia/project"
	"github.com/jlci/jlci/internal/textfile"
)

// maxTOMLBytes is hundreds of times the size of the manifest of a large project.
const maxTOMLBytes = 16 << 20

// table is a TOML table.
type table = map[string]any

// readWithinLimits refuses a TOML file that would take too much memory to decode.
func readWithinLimits(path string) (string, error) {
	content, err := textfile.Read(path, maxTOMLBytes)
	if err != nil {
		return "", unresolved("%v", err)
	}
	text := string(content)
	if err := projectfile.CheckNesting(text); err != nil {
		return "", unresolved("%s: %v", path, err)
	}
	return text, nil
}

func readTOML(path string, into any) error {
	text, err := readWithinLimits(path)
	if err != nil {
		return err
	}
	if _, err := toml.Decode(text, into); err != nil {
		return unresolved("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return nil
}

// formatTOML takes only what was decoded from TOML or is made of strings, which cannot fail to encode.
func formatTOML(value any) string {
	content, err := toml.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(content)
}
