package secret

import (
	"path/filepath"
	"regexp"
	"strings"
)

var (
	suspectName    = regexp.MustCompile(`(?i)(^|_)(PASS|PASSWD|PASSPHRASE|PWD|KEY|APIKEY|CREDENTIALS?|AUTH|PAT|COOKIE|PRIVATE|DSN|WEBHOOK)($|_)`)
	urlWithAccount = regexp.MustCompile(`://[^/\s]+@`)
	longWord       = regexp.MustCompile(`[A-Za-z0-9]{16,}`)
)

// MayBeIn reports whether a variable's value is better not written down. It suspects more than a Masker hides,
// since leaving one value out of a command costs less than masking it wherever a test prints it.
func MayBeIn(name, value string) bool {
	if secretName.MatchString(name) || urlWithAccount.MatchString(value) {
		return true
	}
	if len(value) < minLength || filepath.IsAbs(value) {
		return false
	}
	word := longWord.FindString(value)
	return suspectName.MatchString(name) || strings.ContainsAny(word, "0123456789") && strings.Trim(word, "0123456789") != ""
}
