package cli

type actionCommand struct{}
