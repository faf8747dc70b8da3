package discover

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jlci/jlci/internal/suite"
)

func TestIDsAreTheSameWhereverThePackageIs(t *testing.T) {
	dirs := []string{"/", "/a/P"}
	if runtime.GOOS == "windows" {
		dirs = []string{`C:\`, `d:\a\P`, `\\host\share`, `\\host\share\`, `\\host\share\P`, `\\?\C:\P`}
	}
	for _, dir := range dirs {
		pkg := &suite.Package{Name: "P", UUID: "12345678", Dir: dir}
		if got := idPrefix(pkg, filepath.Join(dir, "test", "t.jl")); got != "P@12345678/test/t.jl::" {
			t.Errorf("in %s: got %s", dir, got)
		}
	}
}

func TestAFolderIsSearchedHoweverItsDriveIsSpelled(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("needs drive letters")
	}
	dir := newPackage(t, map[string]string{
		"test/t.jl": `@testitem "x" setup=[S] begin end`, "test/left/out.jl": `@testitem "y" begin end`,
		"src/s.jl": "@testmodule S begin end", configName: `exclude = ["test/left/"]`,
	})
	drive := filepath.VolumeName(dir)
	for _, spelled := range []string{strings.ToUpper(drive), strings.ToLower(drive), `\\?\` + drive} {
		found := mustFind(t, filepath.Join(spelled+dir[len(drive):], "test"))
		if !slices.Equal(itemIDs(found), []string{"P@12345678/test/t.jl::x"}) || lacksSetup(found.Jobs[0]) || len(found.Errors)+len(found.Warnings) > 0 {
			t.Errorf("on %s: items %v, errors %v, warnings %v", spelled, itemIDs(found), found.Errors, found.Warnings)
		}
	}
}
