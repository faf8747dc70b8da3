package compilecache

import (
	"encoding/json"
	"hash/fnv"
	"os"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/jlci/jlci/internal/textfile"
)

// indexVersion is a part of a cache's key, so nothing has to read an older index. Raise it when the meaning of one changes.
const indexVersion = 1

// index is all that a cache knows.
type index struct {
	// Images each come after those that they require.
	Images []*image
	// Pending has the signatures that ran and that no image serves.
	Pending []*group
	// Packages has the build of each that a worker last loaded, by name.
	Packages map[string]packageBuild
	// Foreign are the packages that the tests loaded from outside the environment whose digest is Environment.
	Foreign     names
	Environment string
	// Recorded is the stamp of the tests and sources, as of the last run that went to its end.
	Recorded string
	// Failures counts the images that could not be built or loaded, up to LastFailure, by layerOf.
	Failures    [2]int
	LastFailure time.Time
}

// packageBuild is one precompilation of a package.
type packageBuild struct {
	UUID, ID string
	// Own marks the package under test, and those that depend on it.
	Own bool
	// File is Julia's cache of it, and Checksum the end of that file.
	File     string
	Checksum []byte
}

// image is a precompiled module that holds the code of some signatures.
type image struct {
	Name string
	// Own says that it requires the package under test, and so lasts only until that is edited.
	Own bool
	// Requires has the names of packages and of other images.
	Requires names
	// Signatures are those that it was built from, as hashes.
	Signatures []uint64
	// Seconds is how long the tests took to compile them.
	Seconds  float64
	Bytes    int64
	Checksum uint32
	LastUsed time.Time

	has map[uint64]bool
}

func hashOf(signature string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(signature))
	return hash.Sum64()
}

func (i *image) contains(hash uint64) bool {
	if i.has == nil {
		i.has = map[uint64]bool{}
		for _, signature := range i.Signatures {
			i.has[signature] = true
		}
	}
	return i.has[hash]
}

// readIndex gives an empty index for one that is missing or damaged.
func readIndex(path string) *index {
	// On Windows a read fails for a moment while another run replaces the file.
	content, _ := robustio.ReadFile(path)
	var saved index
	if json.Unmarshal(content, &saved) != nil || !saved.isWellFormed() {
		return &index{Packages: map[string]packageBuild{}, Foreign: names{}}
	}
	return &saved
}

func (x *index) isWellFormed() bool {
	return x.Packages != nil && x.Foreign != nil &&
		!slices.ContainsFunc(x.Images, func(i *image) bool { return i == nil || !imageName.MatchString(i.Name) }) &&
		!slices.ContainsFunc(x.Pending, func(g *group) bool { return g == nil || slices.Contains(g.Signatures, nil) })
}

func (x *index) write(path string) error {
	content, err := json.Marshal(x)
	if err != nil {
		return err
	}
	return textfile.WriteBytes(path, content)
}

// layerOf keeps the package's own images apart, so that one which cannot have any still gets the others.
func layerOf(own bool) int {
	if own {
		return 1
	}
	return 0
}

func (x *index) countFailure(own bool) {
	x.Failures[layerOf(own)]++
	x.LastFailure = time.Now()
}

// imageNamed is nil if there is none.
func (x *index) imageNamed(name string) *image {
	for _, i := range x.Images {
		if i.Name == name {
			return i
		}
	}
	return nil
}

// removeImages takes out the unwanted images and those that require them, and returns them all.
func (x *index) removeImages(unwanted func(*image) bool) []*image {
	var removed []*image
	x.Images = slices.DeleteFunc(x.Images, func(i *image) bool {
		isRemoved := unwanted(i) || slices.ContainsFunc(removed, func(parent *image) bool { return i.Requires[parent.Name] })
		if isRemoved {
			removed = append(removed, i)
		}
		return isRemoved
	})
	return removed
}

// checksumAtEnd is the end of a precompile cache, where Julia puts the checksum of the rest.
func checksumAtEnd(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	checksum := make([]byte, 4)
	if info, err := file.Stat(); err == nil {
		_, _ = file.ReadAt(checksum, info.Size()-int64(len(checksum)))
	}
	return checksum
}
