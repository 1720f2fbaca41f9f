package githubtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
)

var restDescription shared[*openapi3.T]

type restChecker struct {
	doc  *openapi3.T
	seen sync.Map // the ETags of replies that were checked
}

func newRESTChecker(tb testing.TB) *restChecker {
	tb.Helper()
	path := testkit.Pinned(tb, "@octokit/openapi/generated/api.github.com.json")
	doc, err := restDescription.get(func() (*openapi3.T, error) { return loadDescription(path) })
	if err != nil {
		tb.Fatalf("load GitHub's OpenAPI description: %v", err)
	}
	return &restChecker{doc: doc}
}

func (c *restChecker) check(x github.Exchange) error {
	if x.Route == "" {
		return errors.New("the simulator serves no such route")
	}
	_, path, _ := strings.Cut(x.Route, " ")
	item := c.doc.Paths.Value(path)
	operation := item.GetOperation(x.Method)
	for name := range x.HTTP.URL.Query() {
		if operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("request: there is no parameter %q", name)
		}
	}
	params := maps.Clone(x.Params)
	if owner, inRepo := params["owner"]; inRepo && owner == "" {
		params["owner"] = "by-id" // the description leaves out /repositories/{id}
	}
	options := &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true}
	options.WithCustomSchemaErrorFunc(func(err *openapi3.SchemaError) string {
		return fmt.Sprintf("at /%s: %s", strings.Join(err.JSONPointer(), "/"), err.Reason)
	})
	request := &openapi3filter.RequestValidationInput{
		Request: x.HTTP.Clone(context.Background()), PathParams: params, Options: options,
		Route: &routers.Route{Spec: c.doc, Path: path, PathItem: item, Method: x.Method, Operation: operation},
	}
	request.Request.Body = io.NopCloser(strings.NewReader(x.Body))
	if err := openapi3filter.ValidateRequest(context.Background(), request); err != nil {
		return fmt.Errorf("request: %w", err)
	}
	if err := c.checkReply(request, x); err != nil {
		return fmt.Errorf("reply %d: %w", x.Status, err)
	}
	return nil
}

func (c *restChecker) checkReply(request *openapi3filter.RequestValidationInput, x github.Exchange) error {
	if tag := x.ReplyHeader.Get("ETag"); tag != "" {
		if _, checked := c.seen.LoadOrStore(x.Route+tag, true); checked {
			return nil
		}
	}
	// The description lists every success, but only some of the refusals.
	request.Options.IncludeResponseStatus = x.Status < http.StatusMultipleChoices
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Options: request.Options,
		Status: x.Status, Header: x.ReplyHeader, Body: io.NopCloser(bytes.NewReader(x.Reply)),
	})
}
