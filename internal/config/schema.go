package config

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
)

// schema is the part of JSON Schema that the config needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     json.Number        `json:"minimum,omitempty"`
	Above       json.Number        `json:"exclusiveMinimum,omitempty"`
	Maximum     json.Number        `json:"maximum,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      json.RawMessage    `json:"additionalProperties,omitempty"`
	Definitions map[string]*schema `json:"$defs,omitempty"`
}

// Schema returns the JSON Schema of the config file, for editors. It describes
// the usual spelling of each value; Parse forgives more.
func Schema() []byte {
	return document("factory config", sectionSchema(reflect.ValueOf(Default()).Elem()))
}

// RepoSchema is Schema for a repository's file.
func RepoSchema() []byte {
	root := sectionSchema(reflect.ValueOf(RepoSettings{}))
	for _, f := range fieldsOf(reflect.TypeFor[RepoSettings]()) {
		if f.tag.Get("only") == "operator" {
			delete(root.Properties, f.name)
		}
	}
	return document(RepoFile, root)
}

func document(title string, root *schema) []byte {
	root.Dialect, root.Title = "https://json-schema.org/draft/2020-12/schema", title
	root.Definitions = map[string]*schema{
		"step": {AnyOf: []*schema{{Type: "string", Enum: builtInSteps}, sectionSchema(reflect.ValueOf(Step{}))}},
	}
	return append(must(json.MarshalIndent(root, "", "  ")), '\n')
}

// schemaOf describes the type of value, which holds the default.
func schemaOf(value reflect.Value, tag reflect.StructTag) *schema {
	typ := value.Type()
	element := func() *schema { return schemaOf(reflect.Zero(typ.Elem()), tag) }
	switch kind := typ.Kind(); {
	case typ == reflect.TypeFor[Duration]():
		return &schema{Type: "string", Pattern: `^([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+$`}
	case typ == reflect.TypeFor[Size]():
		return &schema{Type: "string", Pattern: `^[0-9]+(\.[0-9]+)? ?([KMGT]i?)?B$`}
	case typ == reflect.TypeFor[SizeLimit]():
		return &schema{Type: "string", Pattern: `^([0-9]+(\.[0-9]+)? ?([KMGT]i?)?B)?$`}
	case typ == reflect.TypeFor[Owner]():
		keys := sectionSchema(value)
		keys.Required = []string{"name"}
		return &schema{AnyOf: []*schema{{Type: "string"}, keys}}
	case typ == reflect.TypeFor[Step](): // steps hold steps
		return &schema{Ref: "#/$defs/step"}
	case tag.Get("or") != "":
		return &schema{AnyOf: []*schema{{Type: "string"}, {Type: tag.Get("or")}}}
	case isSection(typ):
		return sectionSchema(value)
	case kind == reflect.Pointer:
		return element()
	case kind == reflect.Slice:
		return &schema{AnyOf: []*schema{{Type: "array", Items: element()}, {Type: "string"}}}
	case kind == reflect.Map && typ.Elem().Kind() == reflect.String:
		scalar := &schema{AnyOf: []*schema{{Type: "string"}, {Type: "number"}, {Type: "boolean"}}}
		return &schema{Type: "object", Others: must(json.Marshal(scalar))}
	case kind == reflect.Map:
		return &schema{Type: "object", Others: must(json.Marshal(element()))}
	case kind == reflect.Bool:
		return &schema{Type: "boolean"}
	case tag.Get("format") == "share":
		return &schema{Type: "number", Above: "0", Maximum: "1"}
	case tag.Get("format") == "price":
		return &schema{Type: "number", Minimum: "0"}
	case kind == reflect.Float64:
		return &schema{Type: "number", Above: "0"}
	case value.CanInt():
		return &schema{Type: "integer", Minimum: json.Number(cmp.Or(tag.Get("min"), "0")), Maximum: json.Number(tag.Get("max"))}
	case tag.Get("enum") != "":
		return &schema{Type: "string", Enum: strings.Split(tag.Get("enum"), ",")}
	}
	return &schema{Type: "string"}
}

func sectionSchema(section reflect.Value) *schema {
	whole := &schema{Type: "object", Properties: map[string]*schema{}, Others: json.RawMessage("false")}
	for _, f := range fieldsOf(section.Type()) {
		value := section.Field(f.index)
		property := schemaOf(value, f.tag)
		property.Description = f.tag.Get("doc")
		if !isSection(f.typ) && !section.IsZero() {
			property.Default = must(json.Marshal(value.Interface()))
		}
		whole.Properties[f.name] = property
	}
	return whole
}
