// Package regiontest keeps the generated regions of the YAML files and the docs current. A region lies between
// the comments "begin generated: <title>" and "end generated".
package regiontest

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the generated regions")

// Check compares the regions of file with their lines, by title. With -update it rewrites them.
func Check(t *testing.T, file string, regions map[string][]string) {
	t.Helper()
	current, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	wanted := string(current)
	for title, lines := range regions {
		wanted = fillRegion(t, wanted, title, lines)
	}
	if *update {
		if err := os.WriteFile(file, []byte(wanted), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(wanted, string(current)); diff != "" {
		t.Errorf("%s is out of date; run go generate ./... (-declared +file):\n%s", file, diff)
	}
}

func fillRegion(t *testing.T, content, title string, lines []string) string {
	region := regexp.MustCompile(`(?m)^( *)(?:#|<!--) begin generated: ` + regexp.QuoteMeta(title) + `(?: -->)?\n((?s:.*?))^ *(?:#|<!--) end generated`)
	at := region.FindStringSubmatchIndex(content)
	if at == nil {
		t.Fatalf("no region %q", title)
	}
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(content[at[2]:at[3]] + line + "\n")
	}
	return content[:at[4]] + body.String() + content[at[5]:]
}

var codeWord = regexp.MustCompile(`@\w+|--[\w=-]+( \w+=\w+)?|Pkg\.test|\w+_name|\{[^}]*\}`)

// Markdown marks the code in an option's help, which is plain text because --help shows it too.
func Markdown(help string) string {
	if strings.Contains(help, "`") {
		return help
	}
	return codeWord.ReplaceAllString(help, "`$0`")
}
