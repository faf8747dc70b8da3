package secret

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/paths"
)

var (
	// certainName is secretName as a whole word, which MAX_TOKENS is not.
	certainName  = regexp.MustCompile(`(?i)(^|_)(TOKEN|SECRET|PASSWORD)($|_)|_KEY$`)
	suspectName  = regexp.MustCompile(`(?i)(^|_)(PASS|PASSWD|PASSPHRASE|PWD|KEY|APIKEY|CREDENTIALS?|AUTH|PAT|COOKIE|PRIVATE|DSN|WEBHOOK)($|_)`)
	accountInURL = regexp.MustCompile(`://[^/\s]+@`)
	longWord     = regexp.MustCompile(`[A-Za-z0-9]{16,}|[0-9A-Fa-f-]{32,}`)
)

// MayBeIn reports whether a variable's value is better not written down. It suspects more than a Masker hides,
// since leaving one value out of a command costs less than masking it wherever a test prints it.
func MayBeIn(name, value string) bool {
	if certainName.MatchString(name) || accountInURL.MatchString(value) {
		return true
	}
	if len(value) < minLength || isPath(value) {
		return false
	}
	looksRandom := func(word string) bool {
		return strings.ContainsAny(word, "0123456789") && strings.Trim(word, "0123456789-") != ""
	}
	return secretName.MatchString(name) || suspectName.MatchString(name) || slices.ContainsFunc(longWord.FindAllString(value, -1), looksRandom)
}

// isPath looks for the outermost folder, since base64 can start with a slash too.
func isPath(value string) bool {
	outermost := filepath.Clean(value)
	for parent := filepath.Dir(outermost); parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		outermost = parent
	}
	return filepath.IsAbs(value) && paths.Exists(outermost)
}

// MaskAccounts hides the name and the password in each URL.
func MaskAccounts(text string) string {
	return accountInURL.ReplaceAllString(text, "://"+mask+"@")
}
