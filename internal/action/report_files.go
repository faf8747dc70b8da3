package action

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/format"
	"github.com/jlci/jlci/internal/github/api"
	"github.com/jlci/jlci/internal/ingest"
	"github.com/jlci/jlci/internal/output"
	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/textfile"
)

// reportFile is a file that the report action writes, and the output that gives its path.
type reportFile struct {
	format, path, output string
}

func (a *action) reportFiles(built *report.Report, uploads string) []reportFile {
	files := []reportFile{
		{"junit", a.inputs.String("junit-path"), "junit-path"},
		{"json", a.inputs.String("summary-json-path"), "summary-json-path"},
	}
	// An empty LCOV file would be uploaded as no coverage at all.
	if built.Verdict.Coverage != nil {
		files = append(files, reportFile{"lcov", a.inputs.String("coverage-lcov-path"), "coverage-lcov-path"})
	}
	// A run without items would hide the last one that had some from the search for a baseline.
	if uploads != "" && len(built.Result.Items) > 0 {
		files = append(files, reportFile{"results", filepath.Join(uploads, api.ResultsFile), "merged-results-path"})
	}
	return slices.DeleteFunc(files, func(file reportFile) bool { return file.path == "" })
}

func (f reportFile) write(c *command.Report, console output.Console, document *format.Document) error {
	options := output.Options{Report: []string{f.format + "=" + f.path}, Compact: f.format == "results"}
	targets, err := options.DocumentTargets(console)
	if err != nil {
		return err
	}
	targets.DropStdout()
	c.Mark(targets)
	return targets.Write(document)
}

// unportable matches what some system, or an artifact, does not allow in a file's name.
var unportable = regexp.MustCompile(`[^A-Za-z0-9._~-]+`)

// writeProcessLogs fills folder with the legs' full logs, and with what their results hold of each process's output.
func writeProcessLogs(folder string, logs []ingest.Log, outputs map[string]string) (written int, err error) {
	taken := map[string]bool{}
	add := func(name string, write func(io.Writer) error) {
		var parts []string
		for part := range strings.SplitSeq(strings.TrimSuffix(filepath.ToSlash(name), ".log"), "/") {
			// upload-artifact leaves out names that start with a dot.
			parts = append(parts, fmt.Sprintf("%.200s", strings.Trim(unportable.ReplaceAllString(part, "-"), ".-")))
		}
		stem := cmp.Or(filepath.Join(parts...), "process")
		unique := stem
		for number := 2; taken[strings.ToLower(unique)]; number++ {
			unique = fmt.Sprintf("%s-%d", stem, number)
		}
		taken[strings.ToLower(unique)] = true
		if failure := textfile.Write(filepath.Join(folder, unique+".log"), write); failure != nil {
			err = cmp.Or(err, failure)
		} else {
			written++
		}
	}
	for _, log := range logs {
		add(log.Name, func(w io.Writer) error {
			file, err := os.Open(log.Path)
			if err != nil {
				return err
			}
			_, err = io.Copy(w, file)
			return errors.Join(err, file.Close())
		})
	}
	for _, process := range slices.Sorted(maps.Keys(outputs)) {
		if text := outputs[process]; text != "" {
			add(unportable.ReplaceAllString(process, "-"), func(w io.Writer) error {
				_, err := io.WriteString(w, text)
				return err
			})
		}
	}
	return written, err
}
