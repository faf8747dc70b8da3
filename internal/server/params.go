package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/creachadair/jrpc2"
)

var jsonTypes = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float64: "a number",
	reflect.Slice: "an array", reflect.Map: "an object", reflect.Struct: "an object",
}

// withParams refuses parameters that do not have the form of a P. It ignores fields that it does not know, which a later client may send.
func withParams[P any](handle func(context.Context, P) (any, error)) jrpc2.Handler {
	return func(ctx context.Context, request *jrpc2.Request) (any, error) {
		var params P
		var given map[string]any
		text := []byte(request.ParamString())
		if json.Unmarshal(text, &given) != nil {
			return nil, invalid("params must be an object")
		}
		var wrongType *json.UnmarshalTypeError
		if err := json.Unmarshal(text, &params); errors.As(err, &wrongType) {
			return nil, invalid("%s is a JSON %s; expected %s", wrongType.Field, wrongType.Value, jsonTypes[wrongType.Type.Kind()])
		} else if err != nil {
			return nil, invalid("%v", err)
		}
		if path := firstMissing(reflect.TypeFor[P](), given); path != "" {
			return nil, invalid("%s is missing", path)
		}
		return handle(ctx, params)
	}
}

// firstMissing is the path of a required field of the struct type that is absent or null, or "".
func firstMissing(structType reflect.Type, given map[string]any) string {
	for i := range structType.NumField() {
		field := structType.Field(i)
		name, _, isOptional := strings.Cut(field.Tag.Get("json"), ",")
		if given[name] == nil && !isOptional {
			return name
		}
		if field.Type.Kind() != reflect.Slice || field.Type.Elem().Kind() != reflect.Struct {
			continue
		}
		elements, _ := given[name].([]any)
		for index, element := range elements {
			object, _ := element.(map[string]any)
			if path := firstMissing(field.Type.Elem(), object); path != "" {
				return fmt.Sprintf("%s[%d].%s", name, index, path)
			}
		}
	}
	return ""
}

func invalid(format string, args ...any) error {
	return jrpc2.Errorf(jrpc2.InvalidParams, format, args...)
}
