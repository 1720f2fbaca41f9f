package operations_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/api"
)

// contract calls a daemon, and checks each exchange against the document that the daemon publishes.
type contract struct {
	d      *rig.Daemon
	doc    *openapi3.T
	router routers.Router
	called map[*openapi3.Operation]bool
}

type answer struct {
	status int
	header http.Header
	body   string
}

func newContract(d *rig.Daemon) *contract {
	d.T.Helper()
	doc := rig.Must(openapi3.NewLoader().LoadFromData(rig.Get[json.RawMessage](d, "/openapi.json")))
	if err := doc.Validate(d.T.Context()); err != nil {
		d.T.Fatalf("the OpenAPI document: %v", err)
	}
	return &contract{d: d, doc: doc, router: rig.Must(legacy.NewRouter(doc)), called: map[*openapi3.Operation]bool{}}
}

func (c *contract) request(method, path, body string) *http.Request {
	request := rig.Must(http.NewRequestWithContext(c.d.T.Context(), method, c.d.API.URL+api.Prefix+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+c.d.API.Token.Reveal())
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(api.KeyHeader, "key")
	return request
}

func send(request *http.Request) answer {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(rig.Must(io.ReadAll(response.Body)))}
}

// call checks any reply, and also the request if the daemon took it.
func (c *contract) call(method, path, body string) answer {
	t := c.d.T
	t.Helper()
	got := send(c.request(method, path, body))

	request := c.request(method, path, body)
	request.URL.Scheme, request.URL.Host = "", "" // the document's server is a path
	route, parameters, err := c.router.FindRoute(request)
	if err != nil {
		t.Fatalf("%s %s: %v", method, path, err)
	}
	c.called[route.Operation] = true
	options := &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true,
		ExcludeResponseBody: got.header.Get("Content-Type") != "application/json",
	}
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route, Options: options}
	if got.status < http.StatusMultipleChoices {
		if err := openapi3filter.ValidateRequest(t.Context(), input); err != nil {
			t.Errorf("the request %s %s: %v", method, path, err)
		}
		for name := range request.URL.Query() {
			if route.Operation.Parameters.GetByInAndName("query", name) == nil {
				t.Errorf("%s %s: the document lacks the parameter %s", method, path, name)
			}
		}
	}
	err = openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Options: options,
		Status: got.status, Header: got.header, Body: io.NopCloser(strings.NewReader(got.body)),
	})
	if err != nil {
		t.Errorf("the reply to %s %s: %v", method, path, err)
	}
	return got
}

// expect makes a call, given like "GET /items", whose reply has to have a status and hold the parts.
func (c *contract) expect(call, body string, status int, parts ...string) {
	c.d.T.Helper()
	method, path, _ := strings.Cut(call, " ")
	got := c.call(method, path, body)
	rig.Equal(c.d.T, "the status of "+call+" with "+got.body[:min(len(got.body), 200)], got.status, status)
	rig.Contains(c.d.T, call, got.body, parts...)
}
