package migrate

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// unknown is the value of whatever only a run can tell, such as a secret or the event, and of syntax that is not understood.
type unknown struct{}

// contexts holds matrix and, once it is known, runner.
type contexts map[string]any

// valueOf is a node's value with its expressions evaluated: nil, a bool, a number, a string, a list, a map or unknown.
func (c contexts) valueOf(node yaml.Node) any {
	var value any
	if !node.IsZero() && node.Decode(&value) != nil {
		return unknown{}
	}
	return c.evaluateAll(value)
}

func (c contexts) evaluateAll(value any) any {
	switch value := value.(type) {
	case string:
		return c.interpolate(value)
	case int:
		return float64(value)
	case []any:
		for i := range value {
			value[i] = c.evaluateAll(value[i])
		}
	case map[string]any:
		folded := map[string]any{}
		for key := range value {
			folded[strings.ToLower(key)] = c.evaluateAll(value[key])
		}
		return folded
	}
	return value
}

// textOf is a node's value as an action or a process gets it. A text that would be an expression if it were written
// into a workflow counts as unknown, as does one that no file of settings can hold.
func (c contexts) textOf(node yaml.Node) (text string, known bool) {
	// YAML's dates are strings to GitHub.
	if node.ShortTag() == "!!timestamp" {
		return node.Value, node.Value != ""
	}
	text, known = asText(c.valueOf(node))
	return text, known && !strings.Contains(text, "${{") && !strings.Contains(text, "\x00") && utf8.ValidString(text)
}

// condition evaluates an if:, where the braces are optional. An absent one is true.
func (c contexts) condition(node yaml.Node) (isTrue, known bool) {
	var text string
	if node.IsZero() || node.Decode(&text) != nil {
		return true, node.IsZero()
	}
	if text = strings.TrimSpace(text); !strings.Contains(text, "${{") {
		text = "${{" + text + "}}"
	}
	value := c.interpolate(text)
	return isTruthy(value), !isUnknown(value)
}

var embedded = regexp.MustCompile(`\$\{\{((?:'[^']*'|[^'])*?)\}\}`)

func (c contexts) interpolate(text string) any {
	if match := embedded.FindStringSubmatch(text); match != nil && match[0] == text {
		return c.evaluate(match[1])
	}
	allKnown := true
	text = embedded.ReplaceAllStringFunc(text, func(expression string) string {
		part, known := asText(c.interpolate(expression))
		allKnown = allKnown && known
		return part
	})
	if !allKnown {
		return unknown{}
	}
	return text
}

// maxTokens bounds the parser's recursion.
const maxTokens = 1000

func (c contexts) evaluate(expression string) any {
	tokens := regexp.MustCompile(`'(?:[^']|'')*'|[\w.-]+|[=!]=|&&|\|\||\S`).FindAllString(expression, maxTokens+1)
	p := parser{contexts: c, tokens: tokens}
	if value := p.or(); len(tokens) <= maxTokens && len(p.tokens) == 0 && !p.failed {
		return value
	}
	return unknown{}
}

// parser evaluates GitHub's expressions as it reads them.
type parser struct {
	contexts contexts
	tokens   []string
	failed   bool
}

func (p *parser) accept(token string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.failed = true
	}
}

func (p *parser) or() any {
	value := p.and()
	for p.accept("||") {
		if right := p.and(); !isTruthy(value) {
			value = right
		}
	}
	return value
}

func (p *parser) and() any {
	value := p.comparison()
	for p.accept("&&") {
		if right := p.comparison(); isTruthy(value) && !isUnknown(value) {
			value = right
		}
	}
	return value
}

func (p *parser) comparison() any {
	left := p.operand()
	wantEqual := p.accept("==")
	if !wantEqual && !p.accept("!=") {
		return left
	}
	right := p.operand()
	if isUnknown(left) || isUnknown(right) {
		return unknown{}
	}
	return looselyEqual(left, right) == wantEqual
}

func (p *parser) operand() any {
	if len(p.tokens) == 0 {
		p.failed = true
		return nil
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	switch number, err := strconv.ParseFloat(token, 64); {
	case token == "!":
		if value := p.operand(); !isUnknown(value) {
			return !isTruthy(value)
		}
		return unknown{}
	case token == "(":
		defer p.expect(")")
		return p.or()
	case len(token) > 1 && token[0] == '\'':
		return strings.ReplaceAll(token[1:len(token)-1], "''", "'")
	case err == nil:
		return number
	case token == "true" || token == "false":
		return token == "true"
	case token == "null":
		return nil
	case p.accept("("):
		return p.call(strings.ToLower(token))
	}
	return p.contexts.lookUp(strings.Split(strings.ToLower(token), "."))
}

func (p *parser) call(function string) any {
	var args []string
	allKnown := true
	for !p.failed && !p.accept(")") {
		if len(args) > 0 {
			p.expect(",")
		}
		text, known := asText(p.or())
		args, allKnown = append(args, strings.ToLower(text)), allKnown && known
	}
	test := map[string]func(string, string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix}[function]
	switch {
	case function == "always" || function == "success":
		return true
	case function == "cancelled":
		return false
	case test != nil && allKnown && len(args) == 2:
		return test(args[0], args[1])
	}
	return unknown{}
}

func (c contexts) lookUp(path []string) any {
	value, found := c[path[0]]
	if !found {
		return unknown{}
	}
	for _, key := range path[1:] {
		if isUnknown(value) {
			break
		}
		object, _ := value.(map[string]any)
		if value, found = object[key]; !found && path[0] != "matrix" {
			return unknown{}
		}
	}
	return value
}

func isUnknown(value any) bool {
	return value == unknown{}
}

func isTruthy(value any) bool {
	return value != nil && value != false && value != "" && value != 0.0
}

func asText(value any) (text string, known bool) {
	switch value := value.(type) {
	case nil:
		return "", true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	case string, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}

// looselyEqual compares strings whatever their case, and values of different types as numbers.
func looselyEqual(a, b any) bool {
	left, leftIsString := a.(string)
	right, rightIsString := b.(string)
	if leftIsString && rightIsString {
		return strings.EqualFold(left, right)
	}
	x, leftOK := asNumber(a)
	y, rightOK := asNumber(b)
	return leftOK && rightOK && x == y
}

func asNumber(value any) (float64, bool) {
	if !isTruthy(value) {
		return 0, true
	}
	if value == true {
		return 1, true
	}
	text, _ := asText(value)
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}
