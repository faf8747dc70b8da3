package result

import (
	"net/url"
	"regexp"
	"strings"
)

// Results travel between systems, so the path itself, and not this machine, decides which system's rules apply.
var (
	drivePath    = regexp.MustCompile(`^[A-Za-z]:([\\/]|$)`)
	driveURIPath = regexp.MustCompile(`^/[A-Za-z]:(/|$)`)
)

// Slashed writes an absolute path of any system with slashes, and a drive letter in upper case.
func Slashed(path string) string {
	if drivePath.MatchString(path) {
		return strings.ToUpper(path[:1]) + strings.ReplaceAll(path[1:], `\`, "/")
	}
	if strings.HasPrefix(path, `\\`) {
		return strings.ReplaceAll(path, `\`, "/")
	}
	return path
}

// FileURI is the percent-encoded file: URI of an absolute path, or "" for no path.
func FileURI(path string) string {
	if path == "" {
		return ""
	}
	uri := url.URL{Scheme: "file", Path: Slashed(path)}
	if share, ok := strings.CutPrefix(uri.Path, "//"); ok {
		uri.Host, uri.Path, _ = strings.Cut(share, "/")
	}
	if !strings.HasPrefix(uri.Path, "/") {
		uri.Path = "/" + uri.Path
	}
	return uri.String()
}

// URIPath is the Slashed path of a file: URI. Any other text is taken to be a path already.
func URIPath(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return Slashed(uri)
	}
	if parsed.Host != "" && parsed.Host != "localhost" {
		return "//" + parsed.Host + parsed.Path
	}
	if driveURIPath.MatchString(parsed.Path) {
		return Slashed(parsed.Path[1:])
	}
	return parsed.Path
}

// RelativePath is the path of uri from root, with slashes. Outside root it is the whole path, and false.
func RelativePath(root, uri string) (string, bool) {
	path := URIPath(uri)
	if root == "" {
		return path, false
	}
	return strings.CutPrefix(path, strings.TrimSuffix(Slashed(root), "/")+"/")
}

// IsAbsolute reports whether a Slashed path of any system is absolute.
func IsAbsolute(slashed string) bool {
	return strings.HasPrefix(slashed, "/") || drivePath.MatchString(slashed)
}

// PreferredURI chooses one of two spellings of a file, whatever their order: a file: URI before a path, and either before "".
func PreferredURI(a, b string) string {
	aIsURI, bIsURI := strings.HasPrefix(a, "file:"), strings.HasPrefix(b, "file:")
	switch {
	case b == "" || aIsURI && !bIsURI:
		return a
	case a == "" || bIsURI && !aIsURI:
		return b
	}
	return min(a, b)
}

// MayBeSameFile reports whether two paths or URIs can be one file, given that either may lack its leading folders.
func MayBeSameFile(a, b string) bool {
	a, b = "/"+strings.TrimPrefix(URIPath(a), "/"), "/"+strings.TrimPrefix(URIPath(b), "/")
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}
