package ingest

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const maxXMLDepth = 100

// element is a node of an XML document.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       []byte
	comments   []string
}

// controlPictures replaces the control characters that test tools copy from a test's output, which XML forbids.
var controlPictures = sync.OnceValue(func() *strings.Replacer {
	pairs := []string{"\uFFFE", "\uFFFD", "\uFFFF", "\uFFFD"}
	for control := range rune(' ') {
		if control == '\t' || control == '\n' || control == '\r' {
			continue
		}
		for _, spelling := range []string{"%c", "&#%d;", "&#x%x;", "&#x%X;", "&#x%02x;", "&#x%02X;", "&#x%04x;", "&#x%04X;"} {
			pairs = append(pairs, fmt.Sprintf(spelling, control), string('␀'+control))
		}
	}
	return strings.NewReplacer(pairs...)
})

// parseXML returns a document whose children are its roots, which must have one of the given names.
func parseXML(text []byte, roots ...string) (*element, error) {
	decoder := xml.NewDecoder(strings.NewReader(controlPictures().Replace(string(bytes.ToValidUTF8(text, []byte("\uFFFD"))))))
	// The text has been decoded already, whatever its declaration says.
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	document := &element{}
	open := []*element{document}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && len(document.children) > 0 {
			return document, nil
		}
		if err != nil {
			return nil, explainXML(err)
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(document.children) == 0 && !slices.Contains(roots, token.Name.Local) {
				return nil, notAnInputError(fmt.Sprintf("it is XML with the root <%.40s>, so not JUnit", token.Name.Local))
			}
			if len(open) > maxXMLDepth {
				return nil, fmt.Errorf("its elements are nested deeper than the limit of %d", maxXMLDepth)
			}
			child := &element{name: token.Name.Local, attributes: token.Attr}
			parent.children = append(parent.children, child)
			open = append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.Comment:
			parent.comments = append(parent.comments, string(token))
		case xml.CharData:
			if parent == document && len(bytes.TrimSpace(token)) > 0 {
				return nil, fmt.Errorf("it is not valid XML: the text %.40q is outside every element", bytes.TrimSpace(token))
			}
			parent.text = append(parent.text, token...)
		}
	}
}

func explainXML(err error) error {
	var syntax *xml.SyntaxError
	switch {
	case errors.Is(err, io.EOF), errors.As(err, &syntax) && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return errors.New("it is cut short: the XML ends before it is complete")
	case syntax != nil:
		return fmt.Errorf("it is not valid XML: line %d: %s", syntax.Line, syntax.Msg)
	}
	return err
}

func (e *element) attribute(name string) string {
	for _, attribute := range e.attributes {
		if attribute.Name.Local == name {
			return withEscapes(attribute.Value)
		}
	}
	return ""
}

// number is an attribute's value, or 0 if that is not a whole number.
func (e *element) number(name string) int {
	value, _ := strconv.Atoi(strings.TrimSpace(e.attribute(name)))
	return value
}

func (e *element) content() string {
	return withEscapes(strings.TrimSpace(string(e.text)))
}

// withEscapes restores the one control character that matters: colour codes are recognised by it.
func withEscapes(text string) string {
	return strings.ReplaceAll(text, "␛", "\x1b")
}

func (e *element) named(names ...string) []*element {
	var found []*element
	for _, child := range e.children {
		if slices.Contains(names, child.name) {
			found = append(found, child)
		}
	}
	return found
}
