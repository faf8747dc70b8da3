package migrate

import (
	"cmp"
	"maps"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

var (
	plainSecret = regexp.MustCompile(`^\$\{\{\s*secrets\.([A-Za-z_]\w*)\s*\}\}$`)
	anySecret   = regexp.MustCompile(`(?i)\bsecrets\b|\bgithub\.token\b`)
	shellName   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// secretIn is the name of the secret that is the whole of a value, or "".
func secretIn(node yaml.Node) string {
	if match := plainSecret.FindStringSubmatch(cmp.Or(node.Alias, &node).Value); match != nil {
		return match[1]
	}
	return ""
}

// carrySecrets fills in test_env, which every leg gets. So it holds back a secret that would reach code that did not have it.
func (m *migration) carrySecrets() {
	all := map[string]written{}
	for _, leg := range m.legs {
		maps.Copy(all, leg.secrets)
	}
	for name, secret := range all {
		lacks := func(leg *oldLeg) bool { return leg.secrets[name].text == "" }
		differs := func(leg *oldLeg) bool {
			_, isPlain := leg.settings[variablePrefix+name]
			return isPlain || !lacks(leg) && leg.secrets[name].text != secret.text
		}
		switch {
		case strings.EqualFold(secret.text, "GITHUB_TOKEN"):
			m.note(secret.at, "The variable %s is left out, since the new job's GITHUB_TOKEN may write to the repository. If the tests need it, add it to the secret test_env.", name)
		case m.anyLeg(differs):
			m.note(secret.at, "The variable %s holds a secret on some legs and another value on others. Add the one that all should have to the secret test_env.", name)
		case m.anyLeg(func(leg *oldLeg) bool { return lacks(leg) && leg.isDownstream() }):
			m.note(secret.at, "The variable %s is left out, since it holds a secret that the tests of other packages did not get. If they may, add it to the secret test_env.", name)
		default:
			if m.anyLeg(lacks) {
				m.note(secret.at, "Only some legs had the secret in %s. Every leg has it now, through test_env.", name)
			}
			if m.TestSecrets == nil {
				m.TestSecrets = map[string]string{}
			}
			m.TestSecrets[name] = secret.text
		}
	}
}
