package result

import (
	"regexp"
	"slices"
	"strings"
)

// Roots turns the URIs of a Result, whose legs may have had different roots, into repository paths.
// It is not safe for concurrent use.
type Roots struct {
	// roots, fallbacks and downstream end in a slash.
	roots, fallbacks, downstream []string
	known                        map[string]repositoryPath
	// inText matches a root in free text, and captures the rest of that path.
	inText *regexp.Regexp
}

type repositoryPath struct {
	path   string
	inside bool
}

// Roots collects the roots of r's legs, and its InferredRoots.
func (r *Result) Roots() *Roots {
	return RootsOf(r.Legs, r.InferredRoots...)
}

// RootsOf collects the roots of legs. The fallbacks are Slashed roots for the paths that lie under none of those.
func RootsOf(legs []Leg, fallbacks ...string) *Roots {
	var slashed []string
	for _, root := range fallbacks {
		slashed = append(slashed, root+"/")
	}
	return &Roots{
		roots: foldersOf(legs, func(leg Leg) string { return leg.Root }), downstream: foldersOf(legs, func(leg Leg) string { return leg.DownstreamRoot }),
		fallbacks: slashed, known: map[string]repositoryPath{},
	}
}

func foldersOf(legs []Leg, folderOf func(Leg) string) (folders []string) {
	for _, leg := range legs {
		if folder := folderOf(leg); folder != "" {
			folders = append(folders, strings.TrimSuffix(Slashed(strings.ToValidUTF8(folder, "\uFFFD")), "/")+"/")
		}
	}
	// In descending order a folder comes before its parents.
	slices.Sort(folders)
	slices.Reverse(folders)
	return slices.Compact(folders)
}

// Relative is the path of uri from the repository root, with slashes; a relative path is one already.
// Outside the repository it is the whole path, or in a downstream package the path from that one's folder on, and false.
func (r *Roots) Relative(uri string) (string, bool) {
	found, ok := r.known[uri]
	if !ok {
		found = r.find(URIPath(uri))
		r.known[uri] = found
	}
	return found.path, found.inside
}

func (r *Roots) find(path string) repositoryPath {
	if !IsAbsolute(path) {
		path = strings.TrimPrefix(strings.ReplaceAll(path, `\`, "/"), "./")
		return repositoryPath{path, path != "" && !strings.HasPrefix(path, "../")}
	}
	for _, root := range slices.Concat(r.roots, r.fallbacks) {
		if rest, ok := strings.CutPrefix(path, root); ok {
			return repositoryPath{rest, true}
		}
	}
	for _, root := range r.downstream {
		if rest, ok := strings.CutPrefix(path, root); ok {
			return repositoryPath{rest, false}
		}
	}
	return repositoryPath{path, false}
}

// Strip rewrites the repository's paths in free text to start at its root, with slashes.
func (r *Roots) Strip(text string) string {
	if len(r.roots) == 0 || !strings.ContainsAny(text, `/\`) {
		return text
	}
	if r.inText == nil {
		patterns := make([]string, len(r.roots)+len(r.downstream))
		for i, root := range slices.Concat(r.roots, r.downstream) {
			// Julia doubles a backslash when it shows a string.
			patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(root), "/", `(?:/|\\\\?)`)
			if drivePath.MatchString(root) {
				patterns[i] = "(?i:" + patterns[i] + ")"
			}
		}
		r.inText = regexp.MustCompile(`(^|[^\pL\pN_./\\-])(?:` + strings.Join(patterns, "|") + `)([^\s:"']*)`)
	}
	var stripped strings.Builder
	done := 0
	for _, at := range r.inText.FindAllStringSubmatchIndex(text, -1) {
		stripped.WriteString(text[done:at[3]])
		stripped.WriteString(backslashes.Replace(text[at[4]:at[5]]))
		done = at[1]
	}
	return stripped.String() + text[done:]
}

var backslashes = strings.NewReplacer(`\\`, "/", `\`, "/")
