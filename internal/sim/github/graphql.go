package github

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// node is a GraphQL object. Each field holds a scalar, a node, a []node, a
// *queryError, or a resolver that returns one of those.
type node map[string]any

// resolver computes a field when it is selected.
type resolver struct {
	takes   string // the arguments that it understands
	resolve func(arguments) any
}

func lazy[T any](f func() T) resolver { return resolver{resolve: func(arguments) any { return f() }} }

func (n node) with(more node) node {
	maps.Copy(n, more)
	return n
}

// queryError nulls one field. Without a Type it fails the whole query.
type queryError struct {
	Type    string `json:"type,omitempty"`
	Path    []any  `json:"path,omitempty"`
	Message string `json:"message"`
}

func missing(format string, args ...any) *queryError {
	return &queryError{Type: "NOT_FOUND", Message: "Could not resolve to " + fmt.Sprintf(format, args...) + "."}
}

// query is one GraphQL request and its execution.
type query struct {
	doc       *ast.QueryDocument
	operation *ast.OperationDefinition
	variables map[string]any
	errors    []*queryError
}

func parseQuery(body []byte) *query {
	var in struct {
		Query, OperationName string
		Variables            map[string]any
	}
	q := &query{}
	err := json.Unmarshal(body, &in)
	if err == nil {
		q.doc, err = parser.ParseQuery(&ast.Source{Input: in.Query})
	}
	if err != nil {
		q.errors = append(q.errors, &queryError{Message: err.Error()})
	} else if q.operation = q.doc.Operations.ForName(in.OperationName); q.operation == nil {
		q.errors = append(q.errors, &queryError{Message: "An operation name is required"})
	}
	q.variables = in.Variables
	return q
}

func (q *query) isMutation() bool { return q.operation != nil && q.operation.Operation == ast.Mutation }

func (q *query) serve(c *call) {
	defer c.s.lock()()
	if c.token == nil {
		c.send(refuse(http.StatusUnauthorized, "Bad credentials"))
		return
	}
	b := c.token.user.budget(graphQLResource)
	defer b.describe(c.out.header)
	c.token.describe(c.out.header)
	if b.remaining() == 0 {
		c.send(reply{http.StatusOK, json.RawMessage(graphQLLimitBody)})
		return
	}
	out := object{}
	if q.operation != nil {
		cost := max((q.connections(q.operation.SelectionSet)+50)/100, 1)
		b.used += cost
		root := c.queryNode(b, cost)
		if q.isMutation() {
			root = c.mutationNode()
		}
		out["data"] = q.complete(root, q.operation.SelectionSet, nil)
	}
	if len(q.errors) > 0 {
		out["errors"] = q.errors
	}
	if slices.ContainsFunc(q.errors, func(e *queryError) bool { return e.Type == "" }) {
		delete(out, "data")
	}
	c.send(ok(out))
}

// connections counts each connection once for every parent that it may have,
// which is what GitHub charges for.
func (q *query) connections(set ast.SelectionSet) int {
	count := 0
	for _, f := range q.collect(set, func(string) bool { return true }) {
		args := q.arguments(f)
		if size := max(args.int("first"), args.int("last")); size > 0 {
			count += 1 + size*q.connections(f.SelectionSet)
		} else {
			count += q.connections(f.SelectionSet)
		}
	}
	return count
}

// complete cuts a value down to exactly what is selected.
func (q *query) complete(value any, set ast.SelectionSet, path []any) any {
	switch v := value.(type) {
	case *queryError:
		q.errors = append(q.errors, &queryError{Type: v.Type, Message: v.Message, Path: slices.Clone(path)})
		return nil
	case []node:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = q.complete(item, set, append(path, i))
		}
		return items
	case node:
		if v == nil {
			return nil
		}
		out := object{}
		for _, f := range q.collect(set, v.is) {
			out[f.Alias] = q.complete(q.resolve(v, f), f.SelectionSet, append(path, f.Alias))
		}
		return out
	}
	return value
}

func (q *query) resolve(n node, f *ast.Field) any {
	value, known := n[f.Name]
	if !known {
		return &queryError{Message: fmt.Sprintf("Field '%s' doesn't exist on type '%s'", f.Name, n["__typename"])}
	}
	r, computed := value.(resolver)
	for _, arg := range f.Arguments {
		if !slices.Contains(strings.Fields(r.takes), arg.Name) {
			return &queryError{Message: fmt.Sprintf("Field '%s' doesn't accept argument '%s'", f.Name, arg.Name)}
		}
	}
	if computed {
		return r.resolve(q.arguments(f))
	}
	return value
}

// collect flattens the fragments that apply and merges fields of one name.
func (q *query) collect(set ast.SelectionSet, applies func(typeName string) bool) []*ast.Field {
	var fields []*ast.Field
	add := func(more ...*ast.Field) {
		for _, f := range more {
			if at := slices.IndexFunc(fields, func(o *ast.Field) bool { return o.Alias == f.Alias }); at >= 0 {
				fields[at].SelectionSet = slices.Concat(fields[at].SelectionSet, f.SelectionSet)
			} else {
				fields = append(fields, new(*f))
			}
		}
	}
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			if q.included(s.Directives) {
				add(s)
			}
		case *ast.InlineFragment:
			if q.included(s.Directives) && (s.TypeCondition == "" || applies(s.TypeCondition)) {
				add(q.collect(s.SelectionSet, applies)...)
			}
		case *ast.FragmentSpread:
			if f := q.doc.Fragments.ForName(s.Name); f != nil && q.included(s.Directives) && applies(f.TypeCondition) {
				add(q.collect(f.SelectionSet, applies)...)
			}
		}
	}
	return fields
}

func (q *query) included(directives ast.DirectiveList) bool {
	return !slices.ContainsFunc(directives, func(d *ast.Directive) bool {
		condition := q.arguments(&ast.Field{Arguments: d.Arguments})["if"] == true
		return d.Name == "skip" && condition || d.Name == "include" && !condition
	})
}

// is reports whether a fragment on a type or an interface applies to the node.
func (n node) is(typeName string) bool {
	own, _ := n["__typename"].(string)
	switch typeName {
	case "Node":
		return n["id"] != nil
	case "Actor":
		return n["login"] != nil
	case "Comment":
		return n["body"] != nil
	case "Labelable", "Closable", "Assignable":
		return own == "Issue" || own == "PullRequest"
	}
	return own == typeName
}

// arguments are those of one field, with variables filled in.
type arguments map[string]any

func (q *query) arguments(f *ast.Field) arguments {
	args := arguments{}
	for _, arg := range f.Arguments {
		args[arg.Name], _ = arg.Value.Value(q.variables) // only a malformed number fails, and reads as null
	}
	return args
}

func (a arguments) string(name string) string {
	s, _ := a[name].(string)
	return s
}

func (a arguments) int(name string) int {
	literal, _ := a[name].(int64)
	variable, _ := a[name].(float64)
	return int(literal) + int(variable)
}

func (a arguments) object(name string) arguments {
	o, _ := a[name].(map[string]any)
	return o
}

// allows reports whether a list argument is absent or names one of the values.
func (a arguments) allows(name string, values ...string) bool {
	list, isList := a[name].([]any)
	if !isList {
		list = []any{a[name]}
	}
	return a[name] == nil || slices.ContainsFunc(list, func(item any) bool {
		return slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, fmt.Sprint(item)) })
	})
}
