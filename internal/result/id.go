package result

import "strings"

// PathInID is the file of an id, from its package's folder.
func PathInID(id string) string {
	_, inPackage, _ := strings.Cut(id, "/")
	path, _, _ := strings.Cut(inPackage, "::")
	return path
}

// NameInID is the name that an id ends with, numbered if its file has several of that name.
func NameInID(id string) string {
	_, name, _ := strings.Cut(id, "::")
	return name
}
