package result

import (
	"cmp"
	"regexp"
	"strings"
)

var profileName = regexp.MustCompile(`^Julia ([^\s~:]+)(?:~(\w+))?:(\S+)(?: \[([\w.-]+)\])?$`)

// PlainVariant stands for no variant, where variants are named.
const PlainVariant = "plain"

// WithVariant adds a variant's name, if there is one, to that of a leg.
func WithVariant(name, variant string) string {
	if suffix := " [" + variant + "]"; variant != "" && !strings.HasSuffix(name, suffix) {
		return name + suffix
	}
	return name
}

// NamedLeg is the leg of a profile name. It has a Julia and a platform if the name has the form
// `Julia <version or channel>~<arch>:<runner label>`, which WithVariant may have added to.
func NamedLeg(name string) Leg {
	leg := Leg{Name: name}
	match := profileName.FindStringSubmatch(name)
	if match == nil {
		return leg
	}
	leg.JuliaVersion, leg.Arch, leg.Variant = match[1], match[2], match[4]
	label := strings.ReplaceAll(strings.ToLower(match[3]), "ubuntu", "linux")
	for _, os := range []string{"linux", "windows", "macos", "freebsd"} {
		if strings.Contains(label, os) {
			leg.OS = os
		}
	}
	return leg
}

// ProfileName is the name that the leg ran under.
func (leg Leg) ProfileName() string {
	return cmp.Or(leg.Profile, leg.Name)
}

// ShardOrZero is the zero Shard for a leg that is not a shard.
func (leg Leg) ShardOrZero() Shard {
	if leg.Shard == nil {
		return Shard{}
	}
	return *leg.Shard
}

// Qualifiers are a leg's Julia, OS and architecture, as they are added to its name to tell it from other legs.
// Each is "" where it is not known.
type Qualifiers [3]string

// Qualifiers gives the leg's Julia, OS and architecture.
func (leg Leg) Qualifiers() Qualifiers {
	if leg.JuliaVersion == "" {
		return Qualifiers{"", leg.OS, leg.Arch}
	}
	return Qualifiers{"Julia " + leg.JuliaVersion, leg.OS, leg.Arch}
}

// QualifiedName is the leg's profile name with some of its Qualifiers: bit i of mask chooses the i-th.
func (leg Leg) QualifiedName(mask int) string {
	var words []string
	for i, word := range leg.Qualifiers() {
		if mask&(1<<i) != 0 && word != "" {
			words = append(words, word)
		}
	}
	if words == nil {
		return leg.ProfileName()
	}
	return leg.ProfileName() + " (" + strings.Join(words, ", ") + ")"
}

// MayBeCalled reports whether name is the profile name of the leg, with or without qualifiers.
func (leg Leg) MayBeCalled(name string) bool {
	for mask := range 1 << len(Qualifiers{}) {
		if leg.QualifiedName(mask) == name {
			return true
		}
	}
	return false
}
