package ingest

import (
	"bytes"
	"context"
	"os"
	"slices"

	"github.com/jlci/jlci/internal/result"
)

// Output is a file that the report will write.
type Output struct {
	Path string
	// Kind is empty for a format that no report reads.
	Kind Kind
}

// InputsAmongOutputs searches once, and lists the files at request's Outputs that may be inputs. A file is not one if
// the search does not find it, has no use for it, or recognises an earlier report's output with no failure in it.
func InputsAmongOutputs(ctx context.Context, request Request) []os.FileInfo {
	search := find(ctx, request)
	var inputs []os.FileInfo
	var buffer bytes.Buffer
	for _, s := range search.sources {
		if s.Output == nil || s.Notice != "" {
			continue
		}
		if s.Err == nil {
			s.read(&buffer, request.Workspace)
		}
		if s.Notice == "" && (s.Named || !s.IsReportOutput() || len(s.FailedLegs(request.Workspace)) > 0) {
			inputs = append(inputs, search.outputs[s.Output])
		}
	}
	return inputs
}

// outputAt is the output that would replace a file, by whatever name, or nil.
func (s *search) outputAt(file os.FileInfo) *Output {
	for output, info := range s.outputs {
		if os.SameFile(file, info) {
			return output
		}
	}
	return nil
}

// IsReportOutput reports whether a report is known to have written the file.
func (f *File) IsReportOutput() bool {
	return f.Err == nil && (f.Marked || f.Kind == KindResults && f.Result != nil && f.Result.IsMerged())
}

// Alone is the normalized result of the file, without regard to other files. Only the JUnit cases that name their profile have one.
func (f *File) Alone(workspace string) *result.Result {
	if f.Kind != KindJUnit {
		return Normalize(f.Result, workspace)
	}
	cases := slices.DeleteFunc(slices.Clone(f.Cases), func(c Case) bool { return c.Suite == result.IncompleteSuite })
	return Normalize(JUnitResult(cases, ""), workspace)
}

// FailedLegs lists the file's legs that must pass and did not.
func (f *File) FailedLegs(workspace string) []result.Leg {
	return f.Alone(workspace).FailedLegs()
}
