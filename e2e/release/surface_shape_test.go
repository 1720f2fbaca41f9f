package release_test

import (
	"cmp"
	"encoding/json"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// schema is the part of JSON Schema that gives a shape.
type schema struct {
	Type       json.RawMessage // one name or a list
	Enum       []string
	AnyOf      []*schema
	Items      *schema
	Properties map[string]*schema
	Others     json.RawMessage `json:"additionalProperties"`
}

// decodeSchema returns nil for what has no shape, such as true and false.
func decodeSchema(encoded []byte) *schema {
	var decoded schema
	if json.Unmarshal(encoded, &decoded) != nil {
		return nil
	}
	return &decoded
}

// addSchema adds a line for each path, type and choice, so that each may gain company.
func (s surface) addSchema(path string, of *schema) {
	if of == nil {
		return
	}
	for _, name := range strings.FieldsFunc(string(of.Type), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if name != "null" {
			s.add(path, name)
		}
	}
	for _, choice := range of.Enum {
		s.add(path, "="+choice)
	}
	for _, alternative := range of.AnyOf {
		s.addSchema(path, alternative)
	}
	for name, property := range of.Properties {
		s.addSchema(path+"."+name, property)
	}
	s.addSchema(path+"[]", of.Items)
	s.addSchema(path+".*", decodeSchema(of.Others))
}

// addType is addSchema for what encoding/json makes of a Go type.
func (s surface) addType(path string, of types.Type, within ...types.Type) {
	if slices.Contains(within, of) { // a type that holds itself
		return
	}
	within = append(within, of)
	has := func(method string) bool { return types.NewMethodSet(types.NewPointer(of)).Lookup(nil, method) != nil }
	switch under := of.Underlying().(type) {
	case *types.Pointer:
		s.addType(path, under.Elem(), within...)
	case *types.Basic:
		s.add(path, scalar(under))
	case *types.Map:
		s.add(path, "object")
		s.addType(path+".*", under.Elem(), within...)
	case *types.Struct:
		if has("MarshalText") { // such as a time
			s.add(path, "string")
			return
		}
		s.add(path, "object")
		for name, field := range jsonFields(under) {
			s.addType(path+"."+name, field, within...)
		}
	case interface{ Elem() types.Type }: // a slice or an array
		switch {
		case has("MarshalJSON"):
			s.add(path, "json")
		case types.Identical(of.Underlying(), types.NewSlice(types.Typ[types.Byte])):
			s.add(path, "base64")
		default:
			s.add(path, "array")
			s.addType(path+"[]", under.Elem(), within...)
		}
	default:
		s.add(path, "json")
	}
}

func scalar(of *types.Basic) string {
	switch info := of.Info(); {
	case info&types.IsBoolean != 0:
		return "boolean"
	case info&types.IsInteger != 0:
		return "integer"
	case info&types.IsFloat != 0:
		return "number"
	}
	return "string"
}

// jsonFields flattens embedded structs, whose fields give way to the outer ones.
func jsonFields(of *types.Struct) map[string]types.Type {
	fields, own := map[string]types.Type{}, map[string]types.Type{}
	for i := range of.NumFields() {
		field := of.Field(i)
		name, _, _ := strings.Cut(reflect.StructTag(of.Tag(i)).Get("json"), ",")
		if inner, ok := pointee(field.Type()).Underlying().(*types.Struct); ok && field.Embedded() && name == "" {
			maps.Copy(fields, jsonFields(inner))
		} else if field.Exported() && name != "-" {
			own[cmp.Or(name, field.Name())] = field.Type()
		}
	}
	maps.Copy(fields, own)
	return fields
}

func pointee(of types.Type) types.Type {
	if pointer, ok := of.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return of
}
