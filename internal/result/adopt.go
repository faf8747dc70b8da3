package result

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	profileName = regexp.MustCompile(`^Julia ([^\s~:]+)(?:~(\w+))?:(\S+)$`)
	// itemID captures the path from the package's root.
	itemID = regexp.MustCompile(`^[^@/]+@[0-9a-f]{8}/(.+?\.jl)::`)
)

// NamedLeg is what a profile name of the form `Julia <version or channel>~<arch>:<runner label>` says of its leg.
func NamedLeg(name string) Leg {
	leg := Leg{Name: name}
	match := profileName.FindStringSubmatch(name)
	if match == nil {
		return leg
	}
	leg.JuliaVersion, leg.Arch = match[1], match[2]
	label := strings.ReplaceAll(strings.ToLower(match[3]), "ubuntu", "linux")
	for _, os := range []string{"linux", "windows", "macos", "freebsd"} {
		if strings.Contains(label, os) {
			leg.OS = os
		}
	}
	return leg
}

// Adopt readies one file's results for Merge by writing down what is known only while they stand alone:
// a leg for each profile that has none, each shard's size, and whose processes these were.
// Adopting twice, or adopting merged results, changes nothing more. The copy shares r's items.
func Adopt(r *Result, workspace string) *Result {
	adopted := *r
	adopted.Legs = slices.Clone(r.Legs)
	sizes, legsNamed := map[string]int{}, map[string]int{}
	for i := range r.Items {
		for k := range r.Items[i].Profiles {
			sizes[r.Items[i].Profiles[k].ProfileName]++
		}
	}
	for _, leg := range r.Legs {
		legsNamed[leg.Name]++
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		if legsNamed[name] == 0 {
			leg := NamedLeg(name)
			leg.Complete = true
			adopted.Legs = append(adopted.Legs, leg)
		}
	}
	rootless := func(leg Leg) bool { return leg.Root == "" && !leg.Missing }
	root := ""
	if slices.ContainsFunc(adopted.Legs, rootless) {
		root = inferRoot(r, workspace)
	}
	for i := range adopted.Legs {
		leg := &adopted.Legs[i]
		if rootless(*leg) {
			leg.Root = root
		}
		if leg.Shard != nil && !leg.Missing && legsNamed[leg.Name] == 1 {
			shard := *leg.Shard
			shard.Items = sizes[leg.Name]
			leg.Shard = &shard
		}
	}
	switch len(adopted.Legs) {
	case 0:
		adopted.relateTo(workspace)
	case 1:
		adopted.labelProcesses(adopted.Legs[0])
	}
	return &adopted
}

// inferRoot finds the repository root of a producer that does not give it. Ids come last,
// since they lead only to a package's root, which may be a folder within the repository.
func inferRoot(r *Result, workspace string) string {
	var packages []string
	seen := map[string]bool{}
	for i := range r.Items {
		item := &r.Items[i]
		if seen[item.URI] {
			continue
		}
		seen[item.URI] = true
		path := URIPath(item.URI)
		if root := hostedRoot(path); root != "" {
			return root
		}
		if _, inside := RelativePath(workspace, item.URI); inside {
			return workspace
		}
		if match := itemID.FindStringSubmatch(item.ID); match != nil && isAbsolute(path) {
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

// relateTo rewrites URIs as repository paths, for results that have no leg to remember a root by.
func (r *Result) relateTo(workspace string) {
	relate := func(uri *string) {
		if path, inside := RelativePath(workspace, *uri); inside {
			*uri = path
		}
	}
	r.Coverage, r.DefinitionErrors = slices.Clone(r.Coverage), slices.Clone(r.DefinitionErrors)
	for i := range r.Coverage {
		relate(&r.Coverage[i].URI)
	}
	for i := range r.DefinitionErrors {
		relate(&r.DefinitionErrors[i].URI)
	}
}

// processLabel stands between a leg's name and the id of one of its processes.
const processLabel = ", process "

func (r *Result) labelProcesses(leg Leg) {
	label := leg.Name
	if leg.Shard != nil {
		label += ", shard " + strconv.Itoa(leg.Shard.Index)
	}
	label += processLabel
	labelled := make(map[string]string, len(r.ProcessOutputs))
	for id, text := range r.ProcessOutputs {
		labelled[label+strings.TrimPrefix(id, label)] = text
	}
	r.ProcessOutputs = labelled
}
