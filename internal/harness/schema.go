package harness

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// Enum is a named string type with a closed set of values.
type Enum interface{ Values() []string }

// Schema describes the reply T to the agent, and reads such a reply.
type Schema[T any] struct {
	text     json.RawMessage
	resolved *jsonschema.Resolved
}

// SchemaFor derives a schema from the struct type T. A field is required unless
// its json tag says omitempty or omitzero, its jsonschema tag is its description,
// and a type that implements Enum takes only its values. Only a pointer may be null.
func SchemaFor[T any]() (*Schema[T], error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("derive the schema of %s: a reply must be a struct", t)
	}
	enums := map[reflect.Type]*jsonschema.Schema{}
	findEnums(t, enums, map[reflect.Type]bool{})
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: enums})
	if err != nil {
		return nil, fmt.Errorf("derive the schema of %s: %w", t, err)
	}
	forbidNullLists(schema)
	// Without "$schema", Claude Code takes it for draft-07; it rejects later drafts.
	text, err := json.Marshal(schema)
	if err != nil {
		return nil, fmt.Errorf("encode the schema of %s: %w", t, err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("resolve the schema of %s: %w", t, err)
	}
	return &Schema[T]{text: text, resolved: resolved}, nil
}

// JSON returns the schema for Request.Schema.
func (s *Schema[T]) JSON() json.RawMessage { return s.text }

// Decode reads Result.Output. It validates the reply again, because it comes
// from a process that runs beside untrusted code.
func (s *Schema[T]) Decode(output json.RawMessage) (T, error) {
	var reply, none T
	var document any
	if err := json.Unmarshal(output, &document); err != nil {
		return none, fmt.Errorf("read the agent's reply: %w", err)
	}
	if err := s.resolved.Validate(document); err != nil {
		return none, fmt.Errorf("check the agent's reply: %w", err)
	}
	if err := json.Unmarshal(output, &reply); err != nil {
		return none, fmt.Errorf("read the agent's reply: %w", err)
	}
	return reply, nil
}

func findEnums(t reflect.Type, enums map[reflect.Type]*jsonschema.Schema, seen map[reflect.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.String:
		if enum, ok := reflect.TypeAssert[Enum](reflect.New(t)); ok {
			enums[t] = &jsonschema.Schema{Type: "string"}
			for _, value := range enum.Values() {
				enums[t].Enum = append(enums[t].Enum, value)
			}
		}
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		findEnums(t.Elem(), enums, seen)
	case reflect.Struct:
		for field := range t.Fields() {
			findEnums(field.Type, enums, seen)
		}
	}
}

// forbidNullLists leaves one way to say "none": the empty list.
func forbidNullLists(schema *jsonschema.Schema) {
	if schema.Items != nil {
		schema.Type, schema.Types = "array", nil
		forbidNullLists(schema.Items)
	}
	for _, property := range schema.Properties {
		forbidNullLists(property)
	}
}
