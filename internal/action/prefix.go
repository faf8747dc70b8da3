package action

import (
	"fmt"
	"io"

	"github.com/jlci/jlci/internal/action/inputs"
	"github.com/jlci/jlci/internal/command"
)

// printPrefix writes the words of an action's input prefix, each ended by a NUL, for its step to start jlci with.
// If any input is wrong it writes none, so that the action itself starts and says why.
func printPrefix(h *command.Host, name string) error {
	surface, _ := actionNamed(name)
	if surface != inputs.RunTestItems && surface != inputs.Precompile && surface != inputs.Root {
		return fmt.Errorf("the action %q has no prefix", name)
	}
	var text string
	if values, err := surface.ResolveJSON(h.Getenv(inputsVariable), inputs.NoTrigger); err == nil {
		for _, word := range values.Words("prefix") {
			text += word + "\x00"
		}
	}
	_, err := io.WriteString(h.Stdout, text)
	return err
}
