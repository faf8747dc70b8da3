package cli

type initCommand struct{}
