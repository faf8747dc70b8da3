//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/jlci/jlci/internal/julia/install"
	"github.com/jlci/jlci/internal/paths"
)

// userDepotPath names the depots that have the packages' dependencies.
func userDepotPath() string {
	return cmp.Or(os.Getenv("JULIA_DEPOT_PATH"), os.ExpandEnv("$HOME/.julia:"))
}

// writeEmptyRegistry is needed since, without any registry, Pkg downloads the General one even when it is offline.
func writeEmptyRegistry(depot string) error {
	const registry = "name = \"Bench\"\nuuid = \"0c7b1f5e-3d42-4a96-8b17-e5a2d9c4f630\"\nrepo = \"\"\n\n[packages]\n"
	return writeFiles(depot, map[string]string{"registries/Bench/Registry.toml": registry})
}

// privateDepot has the user's installed packages, but nothing that was precompiled elsewhere.
type privateDepot struct {
	dir string
	env []string
	// kept are the precompiled packages that makeCold leaves.
	kept map[string]bool
}

func (b *bench) newDepot(name string) (*privateDepot, error) {
	dir := filepath.Join(b.dir, name)
	path := dir + ":"
	for i, entry := range strings.Split(userDepotPath(), ":") {
		if entry == "" && i > 0 {
			continue
		}
		source, err := filepath.Abs(paths.ExpandHome(cmp.Or(entry, "~/.julia"), os.Getenv("HOME")))
		links := fmt.Sprint(dir, "-links", i)
		if err := errors.Join(err, linkInstalled(source, links)); err != nil {
			return nil, err
		}
		path += links + ":"
	}
	return &privateDepot{dir: dir, env: []string{"JULIA_DEPOT_PATH=" + path, "JLCI_CACHE_DIR="}, kept: map[string]bool{}}, writeEmptyRegistry(dir)
}

func linkInstalled(depot, links string) error {
	err := os.MkdirAll(links, 0o777)
	for _, name := range []string{"packages", "artifacts", "registries"} {
		if _, missing := os.Stat(filepath.Join(depot, name)); missing == nil {
			err = errors.Join(err, os.Symlink(filepath.Join(depot, name), filepath.Join(links, name)))
		}
	}
	return err
}

func (d *privateDepot) precompiled() []string {
	dirs, _ := fs.Glob(os.DirFS(d.dir), "compiled/*/*")
	return dirs
}

func (d *privateDepot) keepPrecompiled() {
	for _, dir := range d.precompiled() {
		d.kept[dir] = true
	}
}

func (d *privateDepot) compileCache() string {
	return filepath.Join(install.ScratchSpace(d.dir), "compiled")
}

// makeCold removes what earlier packages left.
func (d *privateDepot) makeCold() error {
	err := errors.Join(os.RemoveAll(d.compileCache()), os.RemoveAll(filepath.Join(install.ScratchSpace(d.dir), "sandboxes")))
	for _, dir := range d.precompiled() {
		if !d.kept[dir] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(d.dir, dir)))
		}
	}
	return err
}

func (d *privateDepot) compileCacheBytes() (bytes int64) {
	_ = filepath.Walk(d.compileCache(), func(_ string, info fs.FileInfo, _ error) error {
		if info != nil && info.Mode().IsRegular() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
