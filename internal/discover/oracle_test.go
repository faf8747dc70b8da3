package discover

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/julia/syntax"
	"github.com/jlci/jlci/internal/paths"
	"github.com/jlci/jlci/internal/suite"
	"github.com/jlci/jlci/internal/testjulia"
	"github.com/jlci/jlci/internal/textfile"
)

var (
	seed      = flag.Uint64("seed", 1, "seed of the generated sources")
	generated = flag.Int("generated", 500, "number of generated sources")
	corpus    = flag.String("corpus", "", "a folder of real Julia files to check against Julia's parser too")
)

// readText reads source as a file of a package.
func readText(text string) (*sourceFile, *syntax.File) {
	scanned := &syntax.File{}
	scanned.Scan(text)
	pkg := &suite.Package{Name: "P", UUID: "12345678", Dir: separator}
	return readScanned(source{separator + "f.jl", &owner{pkg: pkg}}, scanned), scanned
}

// oracleRequest is the input of testdata/oracle.jl.
type oracleRequest struct {
	bytes.Buffer
	files, items int
}

func (o *oracleRequest) fields(values ...any) {
	for _, value := range values {
		text := fmt.Sprint(value)
		fmt.Fprintf(o, "%d\n%s", len(text), text)
	}
}

func (o *oracleRequest) add(label, text string) {
	file, scanned := readText(text)
	o.files, o.items = o.files+1, o.items+len(file.items)
	o.fields(label, text, len(scanned.SyntaxErrors)+len(scanned.StrayEnds) == 0)
	var notRun []any
	for _, warning := range file.warnings {
		if strings.Contains(warning.Message, "move it to the top level") || strings.Contains(warning.Message, "is qualified") {
			notRun = append(notRun, warning.Line)
		}
	}
	o.fields(len(notRun))
	o.fields(notRun...)
	o.fields(len(file.items) + len(file.setups))
	for _, item := range file.items {
		header := fmt.Sprintf("item %d %x %s %s %t %d %d %t", item.Line, item.Name, strings.Join(item.Tags, ","), strings.Join(item.Setups, ","),
			item.DefaultImports, item.Retries, item.Timeout.Milliseconds(), item.FailFast)
		o.fields(header, item.Body.Text, item.Body.Line, item.Skip.Text, item.Skip.Line)
	}
	for _, setup := range file.setups {
		kind := map[bool]string{false: "module", true: "snippet"}[setup.Snippet]
		o.fields(fmt.Sprintf("%s %d %s", kind, setup.Line, setup.Name), setup.Body.Text, setup.Body.Line, "", 0)
	}
}

// differences are the lines in which Julia disagrees.
func (o *oracleRequest) differences(t *testing.T) []string {
	t.Helper()
	cmd := testjulia.Julia(t, "1.12", testjulia.SharedDepot(t)).Command("-O0", filepath.Join("testdata", "oracle.jl"))
	cmd.Stdin = o
	output, err := cmd.CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || lines[len(lines)-1] != fmt.Sprint("checked ", o.files) {
		t.Fatalf("the oracle failed: %v\n%s", err, output)
	}
	t.Logf("%d files, %d items", o.files, o.items)
	return lines[:len(lines)-1]
}

func TestAgreesWithJuliasParser(t *testing.T) {
	t.Parallel()
	var request oracleRequest
	sources := map[string]string{}
	for i := range *generated {
		label := fmt.Sprint("source-", i)
		sources[label] = newGenerator(*seed, i).file()
		request.add(label, sources[label])
	}
	if request.items < *generated {
		t.Errorf("only %d items were found", request.items)
	}
	differences := request.differences(t)
	for _, difference := range differences[:min(len(differences), 3)] {
		label, _, _ := strings.Cut(strings.TrimPrefix(difference, "unparsable "), ":")
		t.Errorf("%s (one of %d)\n%s", difference, len(differences), sources[label])
	}

	if *corpus != "" {
		t.Run("corpus", checkCorpus)
	}
}

func checkCorpus(t *testing.T) {
	var request oracleRequest
	err := filepath.WalkDir(*corpus, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !paths.IsJuliaFile(path) {
			return err
		}
		text, err := textfile.Read(path, syntax.MaxSize)
		request.add(path, string(text))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, difference := range request.differences(t) {
		if strings.HasPrefix(difference, "unparsable ") {
			t.Log(difference)
		} else {
			t.Error(difference)
		}
	}
}
