package workflowtest

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// contexts gives values to paths such as github.ref. Any other path is null.
type contexts map[string]any

var (
	embeddedExpression = regexp.MustCompile(`(?s)\$\{\{(.*?)\}\}`)
	literalOrPath      = regexp.MustCompile(`'[^']*'|[a-z]+(\.[\w-]+)+`)
)

// evaluate knows the part of GitHub's expression language that conditions here use, which is also Go's syntax
// once strings and paths are rewritten. It fails on anything else.
func (c contexts) evaluate(t *testing.T, expression string) any {
	t.Helper()
	source := literalOrPath.ReplaceAllStringFunc(embeddedExpression.ReplaceAllString(expression, "$1"), func(word string) string {
		if word[0] == '\'' {
			return strconv.Quote(strings.Trim(word, "'"))
		}
		return "path(" + strconv.Quote(word) + ")"
	})
	tree, err := parser.ParseExpr(strings.ReplaceAll(source, "\n", " "))
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return c.value(t, tree)
}

func (c contexts) value(t *testing.T, node ast.Expr) any {
	switch node := node.(type) {
	case *ast.ParenExpr:
		return c.value(t, node.X)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(node.Value); err == nil {
			return text
		}
	case *ast.UnaryExpr:
		return !truthy(c.value(t, node.X))
	case *ast.BinaryExpr:
		left, right := c.value(t, node.X), c.value(t, node.Y)
		switch node.Op {
		case token.EQL, token.NEQ:
			return (left == right || !truthy(left) && !truthy(right)) == (node.Op == token.EQL)
		case token.LAND, token.LOR:
			if truthy(left) == (node.Op == token.LAND) {
				return right
			}
			return left
		}
	case *ast.CallExpr:
		switch fmt.Sprint(node.Fun) {
		case "path":
			return c[c.value(t, node.Args[0]).(string)]
		case "cancelled":
			return c["cancelled()"]
		case "contains":
			return slices.Contains(c.value(t, node.Args[0]).([]any), c.value(t, node.Args[1]))
		case "startsWith":
			text, _ := c.value(t, node.Args[0]).(string)
			return strings.HasPrefix(strings.ToLower(text), strings.ToLower(c.value(t, node.Args[1]).(string)))
		case "fromJSON":
			var list []any
			if json.Unmarshal([]byte(c.value(t, node.Args[0]).(string)), &list) == nil {
				return list
			}
		}
	}
	t.Fatalf("cannot evaluate %#v", node)
	return nil
}

func truthy(value any) bool {
	return value != nil && value != false && value != ""
}

func (c contexts) interpolate(t *testing.T, text string) string {
	return embeddedExpression.ReplaceAllStringFunc(text, func(expression string) string { return fmt.Sprint(c.evaluate(t, expression)) })
}
