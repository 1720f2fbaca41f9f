package github

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// execute answers from the root node. A node is a struct whose fields have
// GraphQL's names, in any case. Only the query knows which of them it wants, so
// this file finds them by reflection.
func (q *query) execute(c *call) json.RawMessage {
	root := reflect.ValueOf(c.queryNode())
	if q.isMutation() {
		root = reflect.ValueOf(mutationNode{c.resolveReviewThread, c.addReaction})
	}
	return q.complete(root, q.operation.SelectionSet, nil)
}

// resolver is a field that takes arguments, which are decoded into a struct.
type resolver[Args, Node any] func(Args) (*Node, *queryError)

// complete cuts a value down to exactly what is selected. It returns nil for null.
func (q *query) complete(value reflect.Value, set ast.SelectionSet, path ast.Path) json.RawMessage {
	switch value = reflect.Indirect(value); {
	case !value.IsValid():
		return nil
	case len(set) == 0:
		return encode(value.Interface())
	case value.Kind() == reflect.Slice:
		items := make([]json.RawMessage, value.Len())
		for i := range items {
			items[i] = q.complete(value.Index(i), set, append(path, ast.PathIndex(i)))
		}
		return encode(items)
	}
	applies := func(typename string) bool { return fieldOf(value, "__typename").String() == typename }
	selected := map[string]json.RawMessage{}
	for _, f := range collect(set, applies) {
		at := append(slices.Clip(path), ast.PathName(f.Alias))
		selected[f.Alias] = q.complete(q.resolve(value, f, at), f.SelectionSet, at)
	}
	return encode(selected)
}

func fieldOf(node reflect.Value, name string) reflect.Value {
	name = strings.TrimPrefix(name, "__")
	return node.FieldByNameFunc(func(field string) bool { return strings.EqualFold(field, name) })
}

func (q *query) resolve(node reflect.Value, f *ast.Field, path ast.Path) reflect.Value {
	field := fieldOf(node, f.Name)
	isResolver := field.Kind() == reflect.Func
	if !field.IsValid() || len(f.Directives) > 0 || len(f.Arguments) > 0 && !isResolver {
		q.failf("%s has no field '%s' of this form", node.Type().Name(), f.Name)
		return reflect.Value{}
	}
	if !isResolver {
		return field
	}
	args := reflect.New(field.Type().In(0))
	decoder := json.NewDecoder(bytes.NewReader(q.arguments(f)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(args.Interface()); err != nil {
		q.failf("Field '%s' doesn't accept these arguments: %v", f.Name, err)
		return reflect.Value{}
	}
	results := field.Call([]reflect.Value{args.Elem()})
	if err, _ := reflect.TypeAssert[*queryError](results[1]); err != nil {
		q.errors = append(q.errors, queryError{Type: err.Type, Path: path, Message: err.Message})
	}
	return results[0]
}

// arguments returns those of a field as a JSON object, with variables filled in.
func (q *query) arguments(f *ast.Field) json.RawMessage {
	args := variables{}
	for _, arg := range f.Arguments {
		args[arg.Name], _ = arg.Value.Value(q.variables) // only a malformed number fails, and reads as null
	}
	return encode(args)
}

// collect flattens the inline fragments that apply and merges fields of one name.
func collect(set ast.SelectionSet, applies func(typename string) bool) []*ast.Field {
	var fields []*ast.Field
	add := func(more ...*ast.Field) {
		for _, f := range more {
			if same := find(fields, func(o *ast.Field) bool { return o.Alias == f.Alias }); same != nil {
				same.SelectionSet = slices.Concat(same.SelectionSet, f.SelectionSet)
			} else {
				fields = append(fields, new(*f))
			}
		}
	}
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			add(s)
		case *ast.InlineFragment:
			if applies(s.TypeCondition) {
				add(collect(s.SelectionSet, applies)...)
			}
		case *ast.FragmentSpread: // not served, so it stands as a field that no node has
			add(&ast.Field{Alias: s.Name, Name: "..." + s.Name})
		}
	}
	return fields
}
