package internal_test

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

// This takes seconds where `make cross`, which has to compile for each system, takes minutes.
func TestEverythingTypeChecksOnEverySystem(t *testing.T) {
	for _, system := range []string{"windows", "darwin"} {
		config := &packages.Config{Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo, Tests: true, Env: append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0")}
		loaded, err := packages.Load(config, "github.com/jlci/jlci/...")
		if err != nil || len(loaded) == 0 {
			t.Fatalf("%s: %d packages, %v", system, len(loaded), err)
		}
		for _, pkg := range loaded {
			for _, problem := range pkg.Errors {
				t.Errorf("%s: %v", system, problem)
			}
		}
	}
}
