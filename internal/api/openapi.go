package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// The parts of OpenAPI 3.1 that the document uses.
type (
	document struct {
		OpenAPI    string                         `json:"openapi"`
		Info       map[string]string              `json:"info"`
		Servers    []map[string]string            `json:"servers"`
		Security   []map[string][]string          `json:"security"`
		Paths      map[string]map[string]endpoint `json:"paths"`
		Components components                     `json:"components"`
	}
	components struct {
		SecuritySchemes map[string]map[string]string  `json:"securitySchemes"`
		Schemas         map[string]*jsonschema.Schema `json:"schemas"`
	}
	endpoint struct {
		ID          string             `json:"operationId"`
		Summary     string             `json:"summary"`
		Parameters  []parameter        `json:"parameters,omitempty"`
		RequestBody *payload           `json:"requestBody,omitempty"`
		Responses   map[string]payload `json:"responses"`
	}
	parameter struct {
		Name        string             `json:"name"`
		In          string             `json:"in"`
		Description string             `json:"description,omitempty"`
		Required    bool               `json:"required,omitempty"`
		Schema      *jsonschema.Schema `json:"schema"`
	}
	payload struct {
		Description string           `json:"description"`
		Required    bool             `json:"required,omitempty"`
		Content     map[string]media `json:"content"`
	}
	media struct {
		Schema *jsonschema.Schema `json:"schema,omitempty"`
	}
)

func query(name, jsonType, description string) parameter {
	return parameter{Name: name, In: "query", Description: description, Schema: &jsonschema.Schema{Type: jsonType}}
}

func header(name, description string, required bool) parameter {
	return parameter{Name: name, In: "header", Description: description, Required: required, Schema: &jsonschema.Schema{Type: "string"}}
}

func choice[T ~string](name string, values []T) parameter {
	return parameter{Name: name, In: "query", Schema: enum(values...)}
}

func paging() []parameter {
	return []parameter{
		query("limit", "integer", fmt.Sprintf("From 1 to %d. The default is %d.", view.MaxLimit, view.DefaultLimit)),
		query("cursor", "string", "The `next` of the page before."),
	}
}

func onIssue() []parameter {
	return []parameter{query("repo", "string", "As owner/name."), query("number", "integer", "Of the issue or of its pull request.")}
}

func enum[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

func (a *API) documentRoutes() {
	// Few daemons are ever asked for it.
	encoded := sync.OnceValues(func() (json.RawMessage, error) { return describe(a.operations) })
	route(a, http.MethodGet, "/openapi.json", "Read this document", func(*request, none) (json.RawMessage, error) { return encoded() })
}

func describe(operations []*operation) (json.RawMessage, error) {
	failure, err := replySchema(reflect.TypeFor[ErrorBody]())
	if err != nil {
		return nil, err
	}
	doc := document{
		OpenAPI: "3.1.0",
		Info: map[string]string{"title": "factory", "version": "1", "description": fmt.Sprintf(
			"A request's body may have %d bytes. A JSON route has %s to answer. Replies may gain fields.", maxBodyBytes, deadline)},
		Servers:  []map[string]string{{"url": Prefix}},
		Security: []map[string][]string{{"token": {}}},
		Paths:    map[string]map[string]endpoint{},
		Components: components{
			SecuritySchemes: map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}},
			Schemas:         map[string]*jsonschema.Schema{"Error": failure},
		},
	}
	for _, op := range operations {
		if doc.Paths[op.path] == nil {
			doc.Paths[op.path] = map[string]endpoint{}
		}
		if doc.Paths[op.path][strings.ToLower(op.method)], err = op.endpoint(); err != nil {
			return nil, fmt.Errorf("describe %s %s: %w", op.method, op.path, err)
		}
	}
	return json.Marshal(doc)
}

func (o *operation) endpoint() (endpoint, error) {
	words := regexp.MustCompile(`\w+`).FindAllString(strings.ToLower(o.method)+o.path, -1)
	e := endpoint{ID: strings.Join(words, "_"), Summary: o.summary, Parameters: o.allParameters(), Responses: o.failures()}
	if o.in != reflect.TypeFor[none]() {
		in, err := schemaOf(o.in)
		if err != nil {
			return e, err
		}
		e.RequestBody = new(payloadOf(fmt.Sprintf("At most %d bytes.", maxBodyBytes), jsonType, in))
		e.RequestBody.Required = len(in.Required) > 0
	}
	if o.out == nil {
		e.Responses["200"] = payloadOf("Done.", o.contentType, nil)
		return e, nil
	}
	out, err := replySchema(o.out)
	e.Responses["200"] = payloadOf("Done.", jsonType, out)
	if o.out.Implements(reflect.TypeFor[queueable]()) {
		e.Responses["202"] = payloadOf("Queued. Repeat the request to learn the result.", jsonType, out)
	}
	return e, err
}

func (o *operation) allParameters() (all []parameter) {
	for _, match := range regexp.MustCompile(`\{(\w+)\}`).FindAllStringSubmatch(o.path, -1) {
		schema := &jsonschema.Schema{Type: "string"}
		if match[1] == "id" {
			schema.Type = "integer"
		}
		all = append(all, parameter{Name: match[1], In: "path", Required: true, Schema: schema})
	}
	if o.method != http.MethodGet {
		all = append(all, header(ActorHeader, "The name that goes on the records.", false))
	}
	return append(all, o.parameters...)
}

func (o *operation) failures() map[string]payload {
	failure := func(description string) payload {
		return payloadOf(description, jsonType, &jsonschema.Schema{Ref: "#/components/schemas/Error"})
	}
	responses := map[string]payload{
		"400": failure("A parameter or the body is wrong. The message starts with the field."),
		"401": failure("The token is missing or wrong."),
		"413": failure(fmt.Sprintf("The body is over %d bytes.", maxBodyBytes)),
		"500": failure("A fault in factory."),
		"503": failure("The database or GitHub did not answer. Try again."),
	}
	if strings.Contains(o.path, "{") {
		responses["404"] = failure("There is no such thing.")
	}
	if o.method != http.MethodGet {
		responses["409"] = failure("The state of things does not allow it.")
	}
	return responses
}

func payloadOf(description, contentType string, schema *jsonschema.Schema) payload {
	return payload{Description: description, Content: map[string]media{contentType: {Schema: schema}}}
}

func schemaOf(t reflect.Type) (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():          {Type: "string", Format: "date-time"},
		reflect.TypeFor[[]byte]():             {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[json.RawMessage]():    {Type: "object"},
		reflect.TypeFor[work.Kind]():          enum(work.Kinds()...),
		reflect.TypeFor[work.StandingState](): enum(work.StandingStates()...),
		reflect.TypeFor[work.RequestStatus](): enum(work.RequestStatuses()...),
	}})
	if err == nil {
		schema.Title = t.Name()
	}
	return schema, err
}

// replySchema allows further fields, so that a generated client outlives the version that it was made from.
func replySchema(t reflect.Type) (*jsonschema.Schema, error) {
	schema, err := schemaOf(t)
	allowMoreFields(schema)
	return schema, err
}

func allowMoreFields(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	allowMoreFields(schema.Items)
	for _, property := range schema.Properties {
		schema.AdditionalProperties = nil
		allowMoreFields(property)
	}
}
