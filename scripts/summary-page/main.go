// Command summary-page turns GitHub-flavoured Markdown on stdin into a web page that resembles a job summary.
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

//go:embed style.css
var style string

var (
	diffBlock = regexp.MustCompile(`(?s)<code class="language-diff">.*?</code>`)
	diffLine  = regexp.MustCompile(`(?m)^([-+]).*$`)
)

func main() {
	source, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	var body bytes.Buffer
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := converter.Convert(source, &body); err != nil {
		log.Fatal(err)
	}
	coloured := diffBlock.ReplaceAllFunc(body.Bytes(), func(block []byte) []byte {
		return diffLine.ReplaceAll(block, []byte(`<span data-sign="$1">$0</span>`))
	})
	fmt.Printf("<!doctype html>\n<meta charset=\"utf-8\">\n<style>%s</style>\n%s", style, coloured)
}
