package format

import (
	"io"

	"github.com/jlci/jlci/internal/report"
	"github.com/jlci/jlci/internal/report/markdown"
)

func writeMarkdown(w io.Writer, document *Document, _ Options) error {
	summary := document.Markdown
	if summary == "" {
		input := report.Input{Files: []report.File{{Result: document.Result}}, Policy: document.Policy}
		summary = markdown.Render(report.Build(input), markdown.Options{})
	}
	_, err := io.WriteString(w, summary)
	return err
}
