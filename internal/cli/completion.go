package cli

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/format"
)

// completionScripts hand the command line to `jlci complete`, so they never go out of date.
//
//go:embed completions
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell: ${enum}."`
}

func (c *completionCommand) Run(h *command.Host) error {
	script, err := completionScripts.ReadFile("completions/jlci." + c.Shell)
	if err == nil {
		_, err = h.Stdout.Write(script)
	}
	return err
}

type completeCommand struct {
	Words []string `arg:"" help:"The arguments so far. The last, which may be empty, is the one to complete."`
}

func (c *completeCommand) Run(h *command.Host, parsed *kong.Context) error {
	for _, o := range completions(parsed.Model.Node, c.Words) {
		if _, err := fmt.Fprintf(h.Stdout, "%s\t%s\n", o.word, o.help); err != nil {
			return err
		}
	}
	return nil
}

type offer struct{ word, help string }

// completions is empty where the word is a path or free text.
func completions(root *kong.Node, words []string) []offer {
	before, current := words[:len(words)-1], words[len(words)-1]
	// bash splits --flag=value into three words, and replaces only what follows the sign.
	if current == "=" {
		current = ""
	} else if len(before) > 0 && before[len(before)-1] == "=" {
		before = before[:len(before)-1]
	}
	return slices.DeleteFunc(offersAfter(root, before, current), func(o offer) bool { return !strings.HasPrefix(o.word, current) })
}

func offersAfter(root *kong.Node, before []string, current string) []offer {
	if len(before) == 0 && !strings.HasPrefix(current, "-") {
		var offers []offer
		for _, node := range root.Children {
			if !node.Hidden {
				offers = append(offers, offer{node.Name, node.Help})
			}
		}
		return offers
	}
	node := root.DefaultCmd
	if len(before) > 0 {
		if i := slices.IndexFunc(root.Children, func(n *kong.Node) bool { return n.Name == before[0] }); i >= 0 {
			node = root.Children[i]
		}
	}
	if node == root.DefaultCmd && slices.Contains(joinTestArgs(before), "--") {
		return nil
	}
	flags := slices.Concat(node.Flags, root.Flags)
	for _, flag := range flags {
		name := "--" + flag.Name
		if len(before) > 0 && before[len(before)-1] == name && !flag.IsBool() {
			return valueOffers(node, flag.Value, "")
		}
		if strings.HasPrefix(current, name+"=") {
			return valueOffers(node, flag.Value, name+"=")
		}
	}
	if strings.HasPrefix(current, "-") {
		return flagOffers(flags)
	}
	if len(node.Positional) > 0 {
		return valueOffers(node, node.Positional[0], "")
	}
	return nil
}

func flagOffers(flags []*kong.Flag) []offer {
	var offers []offer
	for _, flag := range flags {
		if flag.Hidden {
			continue
		}
		offers = append(offers, offer{"--" + flag.Name, flag.Help})
		if flag.Tag.Negatable != "" {
			offers = append(offers, offer{"--no-" + flag.Name, "The opposite of --" + flag.Name + "."})
		}
	}
	return offers
}

func valueOffers(node *kong.Node, value *kong.Value, prefix string) []offer {
	words := value.EnumSlice()
	// The formats of a run have their own table, and no enum.
	if value.Name == "format" && value.Enum == "" {
		formats := format.All
		if node.Name == "report" {
			formats = format.Documents()
		}
		for _, f := range formats {
			words = append(words, f.Name)
		}
	}
	var offers []offer
	for _, word := range words {
		if word != "" {
			offers = append(offers, offer{word: prefix + word})
		}
	}
	return offers
}
