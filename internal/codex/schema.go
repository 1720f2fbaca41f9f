package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// replySchema bridges a request's schema and OpenAI's strict ones, which know no optional field.
// The model is asked for null in the place of such a field, and those nulls are taken out of its reply.
type replySchema struct {
	strict json.RawMessage
	asked  *jsonschema.Resolved
}

func newReplySchema(text json.RawMessage) (s replySchema, err error) {
	var asked jsonschema.Schema
	if err = json.Unmarshal(text, &asked); err == nil {
		s.asked, err = asked.Resolve(nil)
	}
	if err == nil {
		s.strict, err = json.Marshal(strict(asked))
	}
	if err != nil {
		return s, fmt.Errorf("read the reply's schema: %w", err)
	}
	return s, nil
}

func strict(schema jsonschema.Schema) *jsonschema.Schema {
	if schema.Items != nil {
		schema.Items = strict(*schema.Items)
	}
	asked := schema.Properties
	schema.Properties, schema.Required = maps.Clone(asked), slices.Clone(schema.Required)
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		property := strict(*asked[name])
		if schema.Properties[name] = property; slices.Contains(schema.Required, name) {
			continue
		}
		schema.Required = append(schema.Required, name)
		if property.Type != "" { // otherwise it is a pointer, and may be null already
			property.Type, property.Types = "", []string{property.Type, "null"}
		}
		if property.Enum != nil {
			property.Enum = append(slices.Clone(property.Enum), nil)
		}
	}
	schema.PropertyOrder = schema.Required // the model writes the fields in this order
	return &schema
}

// read returns what the model said as the reply that was asked for, or says why it is none.
func (s replySchema) read(said string) (json.RawMessage, error) {
	if !json.Valid([]byte(said)) {
		return nil, errors.New("it is not JSON")
	}
	reply := withoutNulls(json.RawMessage(said), s.asked.Schema())
	var document any
	if err := json.Unmarshal(reply, &document); err != nil {
		return nil, err
	}
	return reply, s.asked.Validate(document)
}

// withoutNulls leaves a value that does not fit its schema as it is, for validation to find.
func withoutNulls(value json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	var list []json.RawMessage
	var object map[string]json.RawMessage
	switch {
	case schema == nil:
	case schema.Items != nil && json.Unmarshal(value, &list) == nil:
		for i := range list {
			list[i] = withoutNulls(list[i], schema.Items)
		}
		value, _ = json.Marshal(list) // it was JSON a moment ago
	case schema.Properties != nil && json.Unmarshal(value, &object) == nil:
		for name, field := range object {
			if object[name] = withoutNulls(field, schema.Properties[name]); string(field) == "null" && !slices.Contains(schema.Required, name) {
				delete(object, name)
			}
		}
		value, _ = json.Marshal(object)
	}
	return value
}
