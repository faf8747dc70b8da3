package cli

type runCommand struct{}
