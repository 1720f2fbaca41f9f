package gateway

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
)

func TestOnlyPlainQuestionsReachOpenAI(t *testing.T) {
	upstream := OpenAI(&url.URL{Scheme: "https", Host: "api.test", Path: "/v1"}, secret.New("made-up-key"))
	for _, c := range []struct {
		method, path, fields string
		passes               bool
	}{
		{"POST", "/responses", `"tools":[{"type":"function"}],"input":[{"tools":[{"type":"namespace"}]},{"role":"user"}]`, true},
		{"GET", "/responses", `"input":[]`, false},
		{"POST", "/files", `"input":[]`, false},
		{"POST", "/responses/resp_1/cancel", `"input":[]`, false},
		{"POST", "/responses", `"background":true`, false},
		{"POST", "/responses", `"service_tier":"priority"`, false},
		{"POST", "/responses", `"previous_response_id":"resp_1"`, false},
		{"POST", "/responses", `"tools":[],"tools":[{"type":"mcp"}]`, false},
		{"POST", "/responses", `"input":[{"role":"user"},{"tools":[{"type":"web_search"}]}]`, false},
	} {
		call, ok := upstream.Route(httptest.NewRequest(c.method, c.path, nil), []byte(`{"model":"gpt-5.5",`+c.fields+`}`))
		if ok != c.passes || ok && (call.Model != "gpt-5.5" || call.URL.String() != "https://api.test/v1/responses") {
			t.Errorf("%s %s with %s: %+v, %t", c.method, c.path, c.fields, call, ok)
		}
	}
}

func TestOpenAIsCachedTokensAreCountedOnce(t *testing.T) {
	var reply Reply
	readResponse([]byte(`{"type":"response.created","response":{"model":"gpt-5.5-2026-04-23","usage":null}}`), &reply)
	if readResponse([]byte(`{"type":"response.output_text.delta","delta":"four"}`), &reply); reply.InputKnown || reply.Written != 4 {
		t.Errorf("before the end: %+v", reply)
	}
	readResponse([]byte(`{"type":"response.incomplete","response":{"usage":{"input_tokens":1000,"input_tokens_details":{"cached_tokens":600},"output_tokens":50}}}`), &reply)
	if _, priced := OpenAIPrice(reply.Model); !priced || !reply.OutputKnown || reply.Tokens != (Tokens{Input: 400, CacheRead: 600, Output: 50}) {
		t.Errorf("at the end: %+v", reply)
	}
}

func TestAnMCPPassLeadsToOneAddress(t *testing.T) {
	endpoint := &url.URL{Scheme: "https", Host: "tools.test", Path: "/v2/mcp/", RawQuery: "set=docs"}
	for target, passes := range map[string]bool{"/mcp": true, "/mcp?set=admin": true, "/mcp/../admin": false, "/": false} {
		if call, ok := MCP(endpoint, secret.Value{}).Route(httptest.NewRequest(http.MethodPost, target, nil), nil); ok != passes || call.URL != endpoint {
			t.Errorf("%s leads to %v: %t", target, call.URL, ok)
		}
	}
}
