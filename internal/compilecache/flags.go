package compilecache

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/jlci/jlci/internal/julia/install"
)

var (
	// compilerFlag can change the code that Julia compiles, so an image is built with it.
	compilerFlag = regexp.MustCompile(`^(-O[0-3]?|-g[0-2]?|-C.+|--(optimize|debug-info|min-optlevel|cpu-target|check-bounds|inline|depwarn|math-mode|pkgimages)(=.*)?|--compiled-modules=(yes|existing|strict))$`)
	// processFlag cannot.
	processFlag = regexp.MustCompile(`^(-t.+|--(threads|gcthreads|heap-size-hint|color|warn-overwrite|warn-scope)=.*)$`)
)

func compilerFlags(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), processFlag.MatchString)
}

// whyNoCache is "" if workers with these flags can have a cache. An unknown flag may load code, or watch what is compiled.
func whyNoCache(julia *install.Julia, flags []string) string {
	if !julia.AtLeast(1, 10) {
		return "it needs Julia 1.10 or later"
	}
	for _, flag := range compilerFlags(flags) {
		if !compilerFlag.MatchString(flag) {
			return fmt.Sprintf("it does not go with Julia's %s", flag)
		}
	}
	return ""
}
