package coverage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/proc"
)

type function struct {
	// line is the one that Julia gives the method.
	line       int
	statements []int
}

// findFunctions parses the sources with the Julia under test, since only its own parser knows which syntax it accepts.
func (m *Measurement) findFunctions(ctx context.Context) error {
	var paths, stdout, stderr bytes.Buffer
	for _, source := range m.sources {
		paths.WriteString(source.path + "\x00")
	}
	cmd := m.julia.Command("--compile=min", "-O0", "--depwarn=no", filepath.Join(m.scratch, "statements.jl"))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &paths, &stdout, &stderr
	if err := proc.Run(ctx, cmd); err != nil {
		if ctx.Err() != nil {
			return errors.New("the run was interrupted")
		}
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	for line := range strings.Lines(stdout.String()) {
		kind, rest, _ := strings.Cut(line, " ")
		var numbers []int
		for field := range strings.FieldsSeq(rest) {
			number, _ := strconv.Atoi(field)
			numbers = append(numbers, number)
		}
		if len(numbers) == 0 || numbers[0] < 1 || numbers[0] > len(m.sources) {
			continue // output of a launcher
		}
		source := m.sources[numbers[0]-1]
		if kind == "unparsed" {
			source.unparsed = true
		} else if kind == "function" && len(numbers) > 1 {
			source.addFunction(numbers[1], numbers[2:])
		}
	}
	return nil
}

func (s *source) addFunction(line int, statements []int) {
	f := function{line: line}
	for _, statement := range statements {
		if statement < 0 {
			s.codeless[-statement] = true
		} else {
			f.statements = append(f.statements, statement)
		}
	}
	s.functions = append(s.functions, f)
}
