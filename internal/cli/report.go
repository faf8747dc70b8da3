package cli

type reportCommand struct{}
