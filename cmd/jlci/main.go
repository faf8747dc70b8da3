// Command jlci runs a Julia package's test items, and is the body of jlci's GitHub Actions.
package main

import (
	"os"

	"github.com/jlci/jlci/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
