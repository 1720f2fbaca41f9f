package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// queryError nulls one field. Without a Type it fails the whole query.
type queryError struct {
	Type    string   `json:"type,omitempty"`
	Path    ast.Path `json:"path,omitempty"`
	Message string   `json:"message"`
}

func missing(format string, args ...any) *queryError {
	return &queryError{Type: "NOT_FOUND", Message: "Could not resolve to " + fmt.Sprintf(format, args...) + "."}
}

// query is one GraphQL request and its execution.
type query struct {
	operation *ast.OperationDefinition // nil if the request is malformed
	variables variables
	errors    []queryError
}

// variables has the type that gqlparser asks for.
type variables = map[string]any

func parseQuery(body []byte) *query {
	var in struct {
		Query, OperationName string
		Variables            variables
	}
	var doc *ast.QueryDocument
	err := json.Unmarshal(body, &in)
	if err == nil {
		doc, err = parser.ParseQuery(&ast.Source{Input: in.Query})
	}
	q := &query{variables: in.Variables}
	if err != nil {
		q.failf("%v", err)
	} else if q.operation = doc.Operations.ForName(in.OperationName); q.operation == nil {
		q.failf("An operation name is required")
	}
	return q
}

func (q *query) failf(format string, args ...any) {
	q.errors = append(q.errors, queryError{Message: fmt.Sprintf(format, args...)})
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
		c.send(reply{http.StatusOK, []byte(graphQLLimitBody)})
		return
	}
	var data json.RawMessage
	if q.operation != nil {
		b.used += max((q.connections(q.operation.SelectionSet)+50)/100, 1)
		data = q.execute(c)
	}
	if slices.ContainsFunc(q.errors, func(e queryError) bool { return e.Type == "" }) {
		data = nil
	}
	c.send(ok(struct {
		Data   json.RawMessage `json:"data,omitempty"`
		Errors []queryError    `json:"errors,omitempty"`
	}{data, q.errors}))
}

// connections counts each connection once for every parent that it may have,
// which is what GitHub charges for.
func (q *query) connections(set ast.SelectionSet) int {
	count := 0
	for _, f := range collect(set, func(string) bool { return true }) {
		var page pageArgs
		_ = json.Unmarshal(q.arguments(f), &page) // executing the field reports bad arguments
		if page.First > 0 {
			count += 1 + page.First*q.connections(f.SelectionSet)
		} else {
			count += q.connections(f.SelectionSet)
		}
	}
	return count
}
