package actions

import (
	"crypto/rand"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

// Level is the severity of an annotation.
type Level string

// The runner keeps ten annotations of each level from a step.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Notice  Level = "notice"
)

// Annotation is a message on the run's page, and on a line of the diff if it has a File.
type Annotation struct {
	Level   Level
	Title   string
	Message string
	// File is from the repository root, with slashes. Line and Column are 0 when unknown, and EndLine for a single line.
	File                  string
	Line, EndLine, Column int
}

var (
	dataEscaper     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotate writes an annotation. Its text is escaped, so it need not be trusted.
func (s *Step) Annotate(a Annotation) {
	var properties []string
	add := func(name, value string) {
		if value != "" {
			properties = append(properties, name+"="+propertyEscaper.Replace(value))
		}
	}
	add("title", a.Title)
	add("file", a.File)
	if a.File != "" && a.Line > 0 {
		add("line", strconv.Itoa(a.Line))
		if a.EndLine > 0 {
			add("endLine", strconv.Itoa(a.EndLine))
		}
		if a.Column > 0 {
			add("col", strconv.Itoa(a.Column))
		}
	}
	command := string(a.Level)
	if len(properties) > 0 {
		command += " " + strings.Join(properties, ",")
	}
	fmt.Fprintf(s.log, "::%s::%s\n", command, dataEscaper.Replace(a.Message))
}

// Log writes an annotation that has no file or line.
func (s *Step) Log(level Level, message string) {
	s.Annotate(Annotation{Level: level, Message: message})
}

// AddMask has the runner hide text in the rest of the job's log.
func (s *Step) AddMask(text string) {
	fmt.Fprintf(s.log, "::add-mask::%s\n", dataEscaper.Replace(text))
}

// Writer turns each write into one annotation.
func (s *Step) Writer(level Level) io.Writer {
	return annotationWriter{s, level}
}

type annotationWriter struct {
	step  *Step
	level Level
}

func (w annotationWriter) Write(p []byte) (int, error) {
	w.step.Log(w.level, strings.TrimRight(string(p), "\n"))
	return len(p), nil
}

// Verbatim calls write with the job log, while the runner ignores workflow commands.
// All text from users goes through here. The writer may be shared between goroutines.
func (s *Step) Verbatim(write func(log io.Writer) error) error {
	resume := rand.Text()
	fmt.Fprintf(s.log, "::stop-commands::%s\n", resume)
	log := &lineWriter{out: s.log}
	defer func() {
		log.endLine()
		fmt.Fprintf(s.log, "::%s::\n", resume)
	}()
	return write(log)
}

// lineWriter remembers an unfinished line, since a command counts only at the start of one.
type lineWriter struct {
	mutex   sync.Mutex
	out     io.Writer
	midLine bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(p) > 0 {
		w.midLine = p[len(p)-1] != '\n'
	}
	return w.out.Write(p)
}

func (w *lineWriter) endLine() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.midLine {
		fmt.Fprintln(w.out)
	}
}
