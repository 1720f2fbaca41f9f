package githubtest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
)

// shared loads a description once for all tests of a process, on first use.
type shared[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (s *shared[T]) get(load func() (T, error)) (T, error) {
	s.once.Do(func() { s.value, s.err = load() })
	return s.value, s.err
}

var graphQLSchema shared[*ast.Schema]

type graphQLChecker struct{ schemaPath string }

func newGraphQLChecker(tb testing.TB) graphQLChecker {
	tb.Helper()
	return graphQLChecker{testkit.Pinned(tb, "@octokit/graphql-schema/schema.graphql")}
}

func (c graphQLChecker) load() (*ast.Schema, error) {
	text, err := os.ReadFile(c.schemaPath)
	if err != nil {
		return nil, err
	}
	return gqlparser.LoadSchema(&ast.Source{Name: "schema.graphql", Input: string(text)})
}

func (c graphQLChecker) check(x github.Exchange) error {
	schema, err := graphQLSchema.get(c.load)
	if err != nil {
		return fmt.Errorf("load the GraphQL schema: %w", err)
	}
	var request struct {
		Query     string
		Variables map[string]any
	}
	decoder := json.NewDecoder(strings.NewReader(x.Body))
	decoder.UseNumber()
	if err := decoder.Decode(&request); err != nil {
		return err
	}
	doc, problems := gqlparser.LoadQueryWithRules(schema, request.Query, nil)
	if len(problems) > 0 {
		return problems
	}
	for _, operation := range doc.Operations {
		if _, err := validator.VariableValues(schema, operation, request.Variables); err != nil {
			return err
		}
	}

	var reply struct {
		Errors []struct{ Type, Message string }
	}
	if err := json.Unmarshal(x.Reply, &reply); err != nil {
		return err
	}
	for _, e := range reply.Errors {
		if e.Type == "" {
			return fmt.Errorf("the query is valid, but the simulator has to learn it: %s", e.Message)
		}
		if strings.Contains(e.Type, "PAGINATION") {
			return fmt.Errorf("%s: %s", e.Type, e.Message)
		}
	}
	return nil
}
