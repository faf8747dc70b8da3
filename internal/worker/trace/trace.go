// Package trace reads Julia's backtraces. Test keeps them only as text, and a dying process only prints them.
package trace

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/plaintext"
	"github.com/jlci/jlci/internal/result"
)

// The labels of frames that are not calls.
const (
	TopLevel       = "top-level scope"
	MacroExpansion = "macro expansion"
)

const maxFrames = 50

var (
	// Up to Julia 1.5 a frame's place follows " at "; since then it has a line of its own.
	frameLine   = regexp.MustCompile(`^[\s┌├│]*\[\d+\] (.*)`)
	placeLine   = regexp.MustCompile(`^[\s├│]*@ (.*)`)
	repeatsLine = regexp.MustCompile(`^\s*(?:\.\.\. \(the last|--- the (?:last|above)|[│╰].*repeated)`)
	labelAt     = regexp.MustCompile(`^(.*?) at ((?:[/.~\\]|[A-Za-z]:\\|\S+:\d+).*)$`)
	placeText   = regexp.MustCompile(`^(?:[^\s/.~\\:][^\s:]* )?(.+?):(-?\d+)(?: \[inlined\])?(?: \(repeats \d+ times\))?$`)
)

// Frame is one entry of a backtrace. File is absolute, or empty if it is unknown.
type Frame struct {
	Label string
	File  string
	Line  int
}

// Reader has the folders that tell whose code a path is, and what Julia's abbreviated paths stand for.
type Reader struct {
	// PackageDir is the folder of the package under test, with a final separator.
	PackageDir string
	// WorkerDir has the worker's own source.
	WorkerDir string
	// BaseDir is what relative paths start from.
	BaseDir string
	// HomeDir is what ~ stands for.
	HomeDir string
}

// InPackage reports whether file belongs to the package under test.
func (r Reader) InPackage(file string) bool {
	return r.PackageDir != "" && strings.HasPrefix(file, r.PackageDir)
}

func (r Reader) inWorker(f Frame) bool {
	return strings.HasPrefix(f.File, r.WorkerDir)
}

// Split takes the stack traces out of an error's text. The frames are those of all of them in turn.
func (r Reader) Split(text string) (string, []Frame) {
	var prose []string
	var frames, trace []Frame
	inTrace := false
	for line := range strings.SplitSeq(plaintext.Of(text), "\n") {
		if strings.TrimSpace(line) == "Stacktrace:" {
			frames, trace, inTrace = append(frames, r.trim(trace)...), nil, true
			continue
		}
		if inTrace {
			if match := frameLine.FindStringSubmatch(line); match != nil {
				trace = append(trace, r.parseFrame(match[1]))
				continue
			}
			if match := placeLine.FindStringSubmatch(line); match != nil && len(trace) > 0 {
				last := &trace[len(trace)-1]
				last.File, last.Line = r.parsePlace(match[1])
				continue
			}
			if repeatsLine.MatchString(line) {
				continue
			}
		}
		inTrace = false
		prose = append(prose, line)
	}
	return strings.TrimRight(strings.Join(prose, "\n"), " \n"), append(frames, r.trim(trace)...)
}

func (r Reader) parseFrame(text string) Frame {
	match := labelAt.FindStringSubmatch(text)
	if match == nil {
		return Frame{Label: text}
	}
	file, line := r.parsePlace(match[2])
	return Frame{Label: match[1], File: file, Line: line}
}

// parsePlace reads "Module path:line", where the module is optional.
func (r Reader) parsePlace(text string) (file string, line int) {
	match := placeText.FindStringSubmatch(text)
	if match == nil {
		return "", 0
	}
	file = match[1]
	line, _ = strconv.Atoi(match[2])
	switch {
	case strings.HasPrefix(file, "~"):
		file = r.HomeDir + file[1:]
	case !filepath.IsAbs(file) && strings.HasSuffix(file, ".jl"):
		file = filepath.Join(r.BaseDir, file)
	case !filepath.IsAbs(file):
		return "", 0
	}
	return file, max(0, line)
}

// trim drops jlci's and Test's frames, and those that only lead to the user's code.
func (r Reader) trim(frames []Frame) []Frame {
	if own := slices.IndexFunc(frames, r.inWorker); own >= 0 {
		frames = frames[:own]
	}
	// Julia 1.12 lists the macros around an interpreted statement from the outside in.
	for i := 0; i < len(frames); i++ {
		if frames[i].Label == TopLevel {
			end := i + 1
			for end < len(frames) && frames[end].Label == MacroExpansion {
				end++
			}
			slices.Reverse(frames[i:end])
			i = end - 1
		}
	}
	frames = slices.DeleteFunc(frames, func(f Frame) bool {
		return strings.HasSuffix(filepath.ToSlash(f.File), "/Test/src/Test.jl")
	})
	for end := len(frames); end > 0; end-- {
		if r.InPackage(frames[end-1].File) {
			return frames[:end]
		}
	}
	return frames
}

// ResultFrames converts frames for a result. It keeps both ends of a long trace: where it failed, and the test that led there.
func ResultFrames(frames []Frame) []result.Frame {
	if len(frames) > maxFrames {
		frames = slices.Concat(frames[:maxFrames/2], frames[len(frames)-maxFrames/2:])
	}
	var converted []result.Frame
	for _, f := range frames {
		converted = append(converted, result.Frame{Label: f.Label, URI: result.FileURI(f.File), Line: f.Line, Column: min(1, f.Line)})
	}
	return converted
}
