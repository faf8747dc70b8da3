package ingest

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jlci/jlci/internal/result"
)

// itemID captures an item's path from its package's root.
var itemID = regexp.MustCompile(`^[^@/]+@[0-9a-f]{8}/(.+?\.jl)::`)

// Normalize fills in what one file's results leave implicit, and a merge would lose: a leg for each profile that has none,
// the repository root, each shard's size, and the leg of each process. It changes nothing in results that
// are normalized or merged already. It returns a copy, which shares r's items.
func Normalize(r *result.Result, workspace string) *result.Result {
	normal := *r
	normal.Legs, normal.InferredRoots = slices.Clone(r.Legs), RunnerRoots(r)
	sizes, legsNamed := r.JobsRun(), map[string]int{}
	for _, leg := range r.Legs {
		legsNamed[leg.Name]++
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		if legsNamed[name] == 0 {
			leg := result.NamedLeg(name)
			leg.Complete = true
			normal.Legs = append(normal.Legs, leg)
		}
	}
	rootless := func(leg result.Leg) bool { return leg.Root == "" && !leg.Missing }
	root := ""
	if slices.ContainsFunc(normal.Legs, rootless) {
		root = inferRoot(r, workspace)
	}
	for i := range normal.Legs {
		leg := &normal.Legs[i]
		if rootless(*leg) {
			leg.Root = root
		}
		if leg.Shard != nil && !leg.Missing && legsNamed[leg.Name] == 1 {
			shard := *leg.Shard
			shard.Items = sizes[leg.Name] - normal.SplitJobsRun(*leg)
			leg.Shard = &shard
		}
	}
	switch len(normal.Legs) {
	case 0:
		makeRelative(&normal, workspace)
	case 1:
		labelProcesses(&normal, normal.Legs[0])
	}
	return &normal
}

// inferRoot finds the repository root of a producer that does not give it. Ids come last,
// since they lead only to a package's root, which may be a folder within the repository.
func inferRoot(r *result.Result, workspace string) string {
	var packages []string
	seen := map[string]bool{}
	for i := range r.Items {
		item := &r.Items[i]
		if seen[item.URI] {
			continue
		}
		seen[item.URI] = true
		path := result.URIPath(item.URI)
		if root := RunnerRoot(path); root != "" {
			return root
		}
		if _, inside := result.RelativePath(workspace, item.URI); inside {
			return workspace
		}
		if match := itemID.FindStringSubmatch(item.ID); match != nil && result.IsAbsolute(path) {
			if root, ok := strings.CutSuffix(path, "/"+match[1]); ok {
				packages = append(packages, root)
			}
		}
	}
	return commonFolder(packages)
}

func commonFolder(folders []string) string {
	if len(folders) == 0 {
		return ""
	}
	common := folders[0]
	for _, folder := range folders {
		for common != "" && !strings.HasPrefix(folder+"/", common+"/") {
			common = common[:max(strings.LastIndex(common, "/"), 0)]
		}
	}
	return common
}

// makeRelative rewrites URIs as repository paths, for results that have no leg in which to record a root.
func makeRelative(r *result.Result, workspace string) {
	relative := func(uri *string) {
		if path, inside := result.RelativePath(workspace, *uri); inside {
			*uri = path
		}
	}
	r.Coverage, r.DefinitionErrors = slices.Clone(r.Coverage), slices.Clone(r.DefinitionErrors)
	for i := range r.Coverage {
		relative(&r.Coverage[i].URI)
	}
	for i := range r.DefinitionErrors {
		relative(&r.DefinitionErrors[i].URI)
	}
}

func labelProcesses(r *result.Result, leg result.Leg) {
	label := leg.Name
	if leg.Shard != nil {
		label += ", shard " + strconv.Itoa(leg.Shard.Index)
	}
	label += result.ProcessLabel
	labelled := make(map[string]string, len(r.ProcessOutputs))
	for id, text := range r.ProcessOutputs {
		labelled[label+strings.TrimPrefix(id, label)] = text
	}
	r.ProcessOutputs = labelled
}
