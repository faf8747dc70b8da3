package cli

type matrixCommand struct{}
