package schema

import (
	"bytes"
	"encoding/json"
)

// Portable returns a schema as every provider takes it for a function, or false if it has no such form.
// One schema that a provider refuses would fail the whole request.
func Portable(schema json.RawMessage) (json.RawMessage, bool) {
	var root map[string]any
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.UseNumber()
	if decoder.Decode(&root) != nil || root == nil || load(schema) == nil {
		return nil, false
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "enum", "not", "$ref"} {
		if root[keyword] != nil {
			return nil, false
		}
	}
	delete(root, "$schema")
	root["type"] = "object"
	if root["properties"] == nil {
		root["properties"] = map[string]any{}
	}
	if !complete(root) {
		return nil, false
	}
	text, err := json.Marshal(root)
	return text, err == nil
}

// complete gives every array its items, and reports whether all types are ones that JSON Schema has.
func complete(value any) bool {
	schema, ok := value.(map[string]any)
	if !ok {
		_, isTuple := value.([]any)
		return !isTuple
	}
	kinds, isList := schema["type"].([]any)
	if !isList {
		kinds = []any{schema["type"]}
	}
	for _, kind := range kinds {
		switch kind {
		case "array":
			if schema["items"] == nil {
				schema["items"] = map[string]any{}
			}
		case nil, "object", "string", "number", "integer", "boolean", "null":
		default:
			return false
		}
	}
	for _, inner := range subschemas(schema) {
		ok = ok && complete(inner)
	}
	return ok
}

func subschemas(schema map[string]any) []any {
	inner := []any{schema["items"], schema["additionalProperties"]}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "prefixItems"} {
		list, _ := schema[keyword].([]any)
		inner = append(inner, list...)
	}
	for _, keyword := range []string{"properties", "patternProperties", "$defs", "definitions"} {
		named, _ := schema[keyword].(map[string]any)
		for _, member := range named {
			inner = append(inner, member)
		}
	}
	return inner
}
