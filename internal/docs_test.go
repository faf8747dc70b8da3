package internal_test

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var repository = os.DirFS("..")

// page is what the tests need of one Markdown file.
type page struct {
	headings []heading
	links    []link
}

type heading struct {
	level int
	text  string
}

// link is a relative link or image. Its file is a path from the repository's root.
type link struct {
	file, anchor string
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// anchor is the one that GitHub gives the heading.
func (h heading) anchor() string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h.text), ""), " ", "-")
}

// readFiles gives the content of the files under roots that have one of the extensions, by path. It skips test data.
func readFiles(t *testing.T, roots []string, extensions ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, root := range roots {
		err := fs.WalkDir(repository, root, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !slices.Contains(extensions, path.Ext(name)) || strings.Contains(name, "testdata/") {
				return err
			}
			content, err := fs.ReadFile(repository, name)
			files[name] = string(content)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func readCode(t *testing.T) map[string]string {
	t.Helper()
	return readFiles(t, []string{"action.yml", "actions", ".github", "cmd", "internal", "scripts"}, ".go", ".jl", ".sh", ".yml")
}

func readManual(t *testing.T) map[string]*page {
	t.Helper()
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	pages := map[string]*page{}
	for name, content := range readFiles(t, []string{"README.md", "docs"}, ".md") {
		p, source := &page{}, []byte(content)
		err := ast.Walk(parser.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			var err error
			if entering {
				switch node := node.(type) {
				case *ast.Heading:
					p.headings = append(p.headings, heading{node.Level, string(node.Lines().Value(source))})
				case *ast.Link:
					err = p.addLink(name, string(node.Destination))
				case *ast.Image:
					err = p.addLink(name, string(node.Destination))
				}
			}
			return ast.WalkContinue, err
		})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		pages[name] = p
	}
	return pages
}

func (p *page) addLink(from, destination string) error {
	target, err := url.Parse(destination)
	if err != nil || target.IsAbs() {
		return err
	}
	file := from
	if target.Path != "" {
		file = path.Join(path.Dir(from), target.Path)
	}
	p.links = append(p.links, link{file, target.Fragment})
	return nil
}

func TestDocsLinksResolve(t *testing.T) {
	pages := readManual(t)
	for name, p := range pages {
		for _, l := range p.links {
			target, isPage := pages[l.file]
			// Looking a page up by name also catches the wrong letter case, on any file system.
			if _, err := fs.Stat(repository, l.file); err != nil || !isPage && path.Ext(l.file) == ".md" {
				t.Errorf("%s links to %s, which does not exist", name, l.file)
			} else if isPage && l.anchor != "" && !slices.ContainsFunc(target.headings, func(h heading) bool { return h.anchor() == l.anchor }) {
				t.Errorf("%s links to %s#%s, which is not a heading there", name, l.file, l.anchor)
			}
		}
	}
}

func TestDocsAreReachableFromTheReadme(t *testing.T) {
	unreached := readManual(t)
	for queue := []link{{file: "README.md"}}; len(queue) > 0; queue = queue[1:] {
		if p, ok := unreached[queue[0].file]; ok {
			delete(unreached, queue[0].file)
			queue = append(queue, p.links...)
		}
	}
	for name := range unreached {
		t.Errorf("no chain of links leads from README.md to %s", name)
	}
}

func TestDocsNamedInCodeExist(t *testing.T) {
	// After a slash, docs is the folder of some other package, as in a test's files.
	pagePath := regexp.MustCompile(`(?:^|[^/\w])(docs/[\w/-]+\.md)`)
	pages, named := readManual(t), 0
	for name, content := range readCode(t) {
		for _, match := range pagePath.FindAllStringSubmatch(content, -1) {
			named++
			if pages[match[1]] == nil {
				t.Errorf("%s names %s, which does not exist", name, match[1])
			}
		}
	}
	if named == 0 {
		t.Error("found no mention of a page, so the search is broken")
	}
}

// stringLiterals gives the values of the strings in Go source, one on each line.
func stringLiterals(source string) string {
	var literals strings.Builder
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
		if value, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
			literals.WriteString(value + "\n")
		}
	}
	return literals.String()
}

func TestDocsTroubleshootOnlyMessagesThatExist(t *testing.T) {
	// A message that is left only in a test or a Go comment does not count.
	var sources []string
	for name, content := range readCode(t) {
		if path.Ext(name) != ".go" {
			sources = append(sources, content)
		} else if !strings.HasSuffix(name, "_test.go") {
			sources = append(sources, stringLiterals(content))
		}
	}
	all, messages := strings.Join(sources, "\n"), 0
	for _, h := range readManual(t)["docs/troubleshooting.md"].headings {
		if h.level != 3 {
			continue
		}
		messages++
		for part := range strings.SplitSeq(strings.Trim(h.text, "`"), "…") {
			if part = strings.TrimSpace(part); !strings.Contains(all, part) {
				t.Errorf("docs/troubleshooting.md has the message %s, but %q is not in the source", h.text, part)
			}
		}
	}
	if messages == 0 {
		t.Error("docs/troubleshooting.md has no message as a heading")
	}
}
