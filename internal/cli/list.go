package cli

type listCommand struct{}
