package githubtest

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/atelier-works/factory/internal/sim/github"
)

// NewFilled starts a simulator whose REST replies leave nothing out. What it would
// omit, or send as null or as an empty list, comes from the route's published
// examples, or else from its schema. Such replies make no sense as a whole: they
// show only whether a client can decode all that GitHub may send.
func NewFilled(tb testing.TB) *github.Server {
	tb.Helper()
	doc := newRESTChecker(tb).doc
	return start(tb, github.Options{Fill: func(route string, status int, reply []byte) []byte {
		method, path, _ := strings.Cut(route, " ")
		described := doc.Paths.Value(path).GetOperation(method).Responses.Status(status).Value.Content.Get("application/json")
		if described == nil {
			return reply
		}
		var value any
		decoder := json.NewDecoder(bytes.NewReader(reply))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			tb.Errorf("%s: %v", route, err)
		}
		for _, name := range slices.Sorted(maps.Keys(described.Examples)) {
			value = fill(value, described.Examples[name].Value.Value)
		}
		filled, err := json.Marshal(fill(value, instance(described.Schema.Value, nil)))
		if err != nil {
			tb.Errorf("%s: %v", route, err)
		}
		return filled
	}})
}

// fill returns own with its gaps filled from more, and changes neither.
func fill(own, more any) any {
	switch own := own.(type) {
	case nil:
		return more
	case map[string]any:
		fields, _ := more.(map[string]any)
		filled := maps.Clone(own)
		for name, value := range fields {
			filled[name] = fill(own[name], value)
		}
		return filled
	case []any:
		entries, _ := more.([]any)
		if len(own) == 0 && entries != nil {
			return entries
		}
		filled := slices.Clone(own)
		for i := range filled {
			for _, entry := range entries {
				filled[i] = fill(filled[i], entry)
			}
		}
		return filled
	}
	return own
}

// instance makes a value that has every field of a schema. Within holds the schemas around it, to end a cycle.
func instance(schema *openapi3.Schema, within []*openapi3.Schema) (value any) {
	if slices.Contains(within, schema) {
		return nil
	}
	within = append(within, schema)
	for _, part := range slices.Concat(schema.AllOf, schema.OneOf, schema.AnyOf) {
		value = fill(value, instance(part.Value, within))
	}
	switch {
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Type.Is(openapi3.TypeObject) || len(schema.Properties) > 0:
		return fill(value, object(schema, within))
	case schema.Type.Is(openapi3.TypeArray):
		return []any{instance(schema.Items.Value, within)}
	case schema.Type.Is(openapi3.TypeBoolean):
		return true
	case schema.Type.Is(openapi3.TypeInteger):
		return 1
	case schema.Type.Is(openapi3.TypeNumber):
		return 1.5
	case schema.Type.Is(openapi3.TypeString):
		return "2020-01-02T03:04:05Z" // the description does not mark every time as one
	}
	return value
}

func object(schema *openapi3.Schema, within []*openapi3.Schema) map[string]any {
	fields := map[string]any{}
	for name, property := range schema.Properties {
		fields[name] = instance(property.Value, within)
	}
	if extra := schema.AdditionalProperties; extra.Schema != nil {
		fields["extra"] = instance(extra.Schema.Value, within)
	} else if len(fields) == 0 && extra.Has != nil && *extra.Has {
		fields["text"], fields["list"], fields["flag"] = "text", []string{"one", "two"}, true
	}
	return fields
}
