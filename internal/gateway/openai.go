package gateway

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/atelier-works/factory/internal/secret"
)

// OpenAI is an upstream that speaks the Responses API under base, which usually ends in /v1.
// It guesses no price, since Codex does not report a cost that could correct the guess.
func OpenAI(base *url.URL, key secret.Value) Upstream {
	return Upstream{
		Route: func(r *http.Request, body []byte) (Call, bool) {
			call := Call{URL: base.JoinPath("responses"), Model: modelIn(body)}
			return call, r.Method == http.MethodPost && r.URL.EscapedPath() == "/responses" && call.Model != "" && asksOnlyTheModel(body)
		},
		Headers:   []string{"x-codex-", "x-openai-internal-codex-", "x-client-request-id", "session-id", "thread-id", "originator"},
		Authorize: bearer(key), Read: readResponse, ListPrice: OpenAIPrice,
	}
}

func bearer(token secret.Value) func(*http.Request, []byte) error {
	return func(r *http.Request, _ []byte) error {
		if !token.IsZero() {
			r.Header.Set("Authorization", "Bearer "+token.Reveal())
		}
		return nil
	}
}

// asksOnlyTheModel refuses what Codex never sends, and a run's commands could: a request that is billed
// unseen or at another rate, that takes up what the account has stored, or that has OpenAI run tools.
func asksOnlyTheModel(body []byte) bool {
	plain := true
	gjson.ParseBytes(body).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "background", "service_tier", "previous_response_id", "conversation", "prompt":
			plain = false
		case "tools":
			plain = !hasHostedTool(value)
		case "input":
			plain = !slices.ContainsFunc(value.Get("#.tools").Array(), hasHostedTool)
		}
		return plain
	})
	return plain
}

func hasHostedTool(tools gjson.Result) bool {
	return slices.ContainsFunc(tools.Array(), func(tool gjson.Result) bool {
		return !slices.Contains([]string{"function", "custom", "namespace", "tool_search"}, tool.Get("type").Str)
	})
}

// wireResponse is a whole response, or an event of a stream.
type wireResponse struct {
	Type     string        `json:"type"`
	Model    string        `json:"model"`
	Response *wireResponse `json:"response"`
	Delta    string        `json:"delta"`
	Usage    *struct {
		Input   int64 `json:"input_tokens"` // the cached ones included
		Output  int64 `json:"output_tokens"`
		Details struct {
			CacheRead  int64 `json:"cached_tokens"`
			CacheWrite int64 `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
}

func readResponse(document []byte, reply *Reply) {
	var response wireResponse
	_ = json.Unmarshal(document, &response) // a field of an unexpected type is skipped, and the others still count
	if response.Type == "response.failed" || response.Type == "error" {
		reply.Failure = string(document)
	}
	if reply.Written += len(response.Delta); response.Response != nil {
		response = *response.Response
	}
	reply.Model = cmp.Or(response.Model, reply.Model)
	if u := response.Usage; u != nil { // it comes only at the end
		cache := u.Details
		reply.Tokens = Tokens{Input: u.Input - cache.CacheRead - cache.CacheWrite, Output: u.Output, CacheRead: cache.CacheRead, CacheWrite: cache.CacheWrite}
		reply.InputKnown, reply.OutputKnown = true, true
	}
}

// openAIPrices are the standard rates of late 2026 for up to 272,000 tokens of input, within which Codex keeps a conversation.
var openAIPrices = map[string]Price{
	"gpt-6-astra":   {10, 1, 50},
	"gpt-6.1-sol":   {2, 0.1, 10},
	"gpt-6.1-terra": {1, 0.05, 5},
	"gpt-6-sol":     {2, 0.2, 10},
	"gpt-6-luna":    {0.1, 0.01, 0.5},
	"gpt-5.6-sol":   {4, 0.4, 20},
	"gpt-5.6-terra": {2, 0.2, 12},
	"gpt-5.6-luna":  {0.2, 0.02, 1.2},
	"gpt-5.5":       {5, 0.5, 30},
}

var aroundOpenAIName = regexp.MustCompile(`^openai/|-\d{4}-\d\d-\d\d$`)

// OpenAIPrice is the list price of one of OpenAI's models, or of a dated snapshot of it.
func OpenAIPrice(model string) (Price, bool) {
	price, ok := openAIPrices[aroundOpenAIName.ReplaceAllString(model, "")]
	return price, ok
}
