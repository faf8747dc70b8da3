package format

import "io"

func writeMarkdown(w io.Writer, document *Document, _ Options) error {
	_, err := io.WriteString(w, document.Markdown())
	return err
}
