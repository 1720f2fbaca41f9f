// Package githubtest starts GitHub simulators for tests, and holds both sides
// of every exchange to GitHub's published OpenAPI description and GraphQL
// schema.
package githubtest

import (
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
)

// New starts a simulator that stops with the test. The test fails if a request
// or a reply departs from GitHub's descriptions, or asks for something that the
// simulator does not serve.
func New(tb testing.TB) *github.Server {
	tb.Helper()
	rest, graphQL := newRESTChecker(tb), newGraphQLChecker(tb)
	return start(tb, github.Options{Observe: func(x github.Exchange) {
		check := rest.check
		if x.Route == github.RouteGraphQL {
			check = graphQL.check
		}
		if err := check(x); err != nil {
			tb.Errorf("%s %s breaks GitHub's contract: %v", x.Method, x.Path, err)
		}
	}})
}

func start(tb testing.TB, opts github.Options) *github.Server {
	tb.Helper()
	testkit.Program(tb, "git")
	opts.Fail = func(err error) { tb.Fatal(err) }
	s, err := github.Start(opts)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := s.Close(); err != nil {
			tb.Error(err)
		}
	})
	return s
}
