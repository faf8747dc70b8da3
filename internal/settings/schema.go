package settings

import (
	"encoding/json"
	"maps"

	"github.com/jlci/jlci/internal/option"
)

type object = map[string]any

// Schema is the JSON Schema of the file, for editors. It checks types and words; jlci checks the rest.
func Schema(options []option.Option) []byte {
	keys := object{}
	for _, o := range options {
		for _, key := range o.Keys {
			keys[key] = schemaOf(o)
		}
	}
	texts := object{"type": []string{"array", "string"}, "items": object{"type": "string"}}
	for name, key := range matrixKeys {
		schema := object{"type": "integer", "minimum": 1, "maximum": key.most}
		switch {
		case key.isList && key.isSwitch:
			schema = object{"type": []string{"boolean", "array", "string"}, "items": texts["items"]}
		case key.isList:
			schema = maps.Clone(texts)
		case key.isSwitch:
			schema = object{"type": "boolean"}
		}
		schema["description"], keys[name] = key.help, schema
	}
	// Each key is described once, since a variant takes the same.
	ofVariant := object{}
	for name := range keys {
		ofVariant[name] = object{"$ref": "#/definitions/" + name}
	}
	ofBase := maps.Clone(ofVariant)
	delete(ofVariant, "plain")
	for _, o := range options {
		if o.IsForWholeRun {
			delete(ofVariant, o.Flag)
		}
	}
	ofBase["variants"] = object{
		"description": "Named ways to run the suite.", "type": "object", "propertyNames": object{"pattern": "^" + variantName + "$"},
		"additionalProperties": closedTable(ofVariant),
	}
	globs := object{"type": "array", "items": texts["items"]}
	schema := closedTable(object{"jlci": closedTable(ofBase), "include": globs, "exclude": globs, "config-version": object{"const": 1}})
	schema["$schema"], schema["title"], schema["definitions"] = "http://json-schema.org/draft-07/schema#", FileNames[0], keys
	text, _ := json.MarshalIndent(schema, "", "  ") // Maps, lists and scalars always encode.
	return append(text, '\n')
}

func closedTable(properties object) object {
	return object{"type": "object", "properties": properties, "additionalProperties": false}
}

func schemaOf(o option.Option) object {
	one := object{"type": o.Type}
	switch {
	case o.Flag == "env":
		return object{"description": "Variables for the tests.", "type": "object", "additionalProperties": object{"type": []string{"string", "integer", "boolean"}}}
	case o.Kind.Words != nil && o.Type == "string":
		one = object{"enum": o.Kind.Words}
	case o.Type == "seconds":
		one = object{"anyOf": []object{{"type": "number", "minimum": 0}, {"const": "none"}}}
	case o.Type == "string" && o.Kind.Accepts != nil && o.Kind.Accepts("4"):
		one = object{"type": []string{"string", "integer"}}
	}
	if o.Repeatable {
		one = object{"anyOf": []object{{"type": "array", "items": one}, one}}
	}
	one["description"] = o.Help
	return one
}
