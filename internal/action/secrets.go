package action

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/option"
	"github.com/jlci/jlci/internal/secret"
)

// secretsVariable holds the secrets for the tests. An input would not do: its value is shown as JSON, in which GitHub may not recognize a secret.
const secretsVariable = "JLCI_TEST_ENV"

var assignment = regexp.MustCompile(`^(?:export +)?([A-Za-z_]\w*) *= *(.*)$`)

// takeSecrets turns them into variables that neither the log nor the reports show. A downstream package's tests are
// other people's code, and get none.
func (a *action) takeSecrets() error {
	text := a.Getenv(secretsVariable)
	a.Env = install.Unsetenv(a.Env, secretsVariable)
	secrets, err := parseSecrets(text)
	if err != nil {
		return fmt.Errorf("the secret test_env (%s): %w", secretsVariable, err)
	}
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		if secrets[name] == nil {
			continue
		}
		for _, spelling := range secret.Spellings(*secrets[name]) {
			a.step.AddMask(spelling)
		}
		if !a.isDownstream {
			a.Env, a.Secrets = append(install.Unsetenv(a.Env, name), name+"="+*secrets[name]), append(a.Secrets, name)
		}
	}
	return nil
}

// parseSecrets takes a JSON object, or lines of NAME=VALUE. Its errors quote none of the text.
func parseSecrets(text string) (map[string]*string, error) {
	if text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")); strings.HasPrefix(text, "{") {
		secrets, err := option.ParseVariables(text)
		if err != nil {
			return nil, errors.New(`expected a JSON object such as {"NAME": "value"}`)
		}
		return secrets, nil
	}
	secrets := map[string]*string{}
	for index, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		match := assignment.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("line %d is not NAME=VALUE; for a value of several lines, give a JSON object", index+1)
		}
		value := match[2]
		if last := len(value) - 1; last > 0 && value[0] == value[last] && strings.ContainsAny(value[:1], `"'`) {
			value = value[1:last]
		}
		secrets[match[1]] = &value
	}
	return secrets, nil
}
