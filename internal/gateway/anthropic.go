package gateway

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Anthropic is an upstream that speaks the Messages API, at the routes of whoever sells it.
// Its models need no price, since Claude Code reports its own cost.
func Anthropic(route func(*http.Request, []byte) (Call, bool), authorize func(*http.Request, []byte) error) Upstream {
	return Upstream{
		Route: route, Authorize: authorize, Read: readMessage, ListPrice: ClaudePrice, Guess: &dearestClaude,
		Headers: []string{"anthropic-", "x-anthropic-", "x-app", "x-claude-", "x-client-request-id", "x-stainless-", "x-amzn-bedrock-accept"},
	}
}

// MessagesAt routes the Messages API as Anthropic itself lays it out.
func MessagesAt(base *url.URL) func(*http.Request, []byte) (Call, bool) {
	return func(r *http.Request, body []byte) (call Call, ok bool) {
		switch r.Method + " " + r.URL.EscapedPath() {
		case "POST /v1/messages":
			call.Model = modelIn(body)
			ok = call.Model != ""
		case "POST /v1/messages/count_tokens":
			ok = true
		}
		if call.URL = base.JoinPath(r.URL.EscapedPath()); r.URL.RawQuery == "beta=true" {
			call.URL.RawQuery = r.URL.RawQuery
		}
		return call, ok
	}
}

// modelIn returns the model that a request's JSON names, or "" unless it names just one.
// It does not decode the rest, which can be megabytes long and would delay the request.
func modelIn(body []byte) string {
	var models []string
	gjson.ParseBytes(body).ForEach(func(key, value gjson.Result) bool {
		if key.Str == "model" {
			models = append(models, value.Str)
		}
		return true
	})
	if len(models) != 1 {
		return ""
	}
	return strings.Clone(models[0]) // lets go of the long original
}

// wireMessage is a whole message, or an event of a stream.
type wireMessage struct {
	Type    string       `json:"type"`
	Model   string       `json:"model"`
	Usage   *wireUsage   `json:"usage"`
	Message *wireMessage `json:"message"`
	Delta   struct {
		Text     string `json:"text"`
		Thinking string `json:"thinking"`
		JSON     string `json:"partial_json"`
	} `json:"delta"`
}

// wireUsage has running totals, and may leave some out.
type wireUsage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Cache      struct {
		Hour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	ServerTools struct {
		WebSearches int64 `json:"web_search_requests"`
	} `json:"server_tool_use"`
}

func readMessage(document []byte, reply *Reply) {
	var message wireMessage
	_ = json.Unmarshal(document, &message) // a field of an unexpected type is skipped, and the others still count
	if message.Type == "error" {
		reply.Failure = string(document)
	}
	starting := message.Type == "message_start" && message.Message != nil
	if starting {
		message = *message.Message
	}
	reply.Model = cmp.Or(message.Model, reply.Model)
	reply.Written += len(message.Delta.Text) + len(message.Delta.Thinking) + len(message.Delta.JSON)
	if u := message.Usage; u != nil {
		reported := Tokens{u.Input, u.Output, u.CacheRead, u.CacheWrite, u.Cache.Hour, u.ServerTools.WebSearches}
		reply.Tokens = reply.Tokens.merge(reported, func(had, now int64) int64 { return max(had, now) })
		reply.InputKnown, reply.OutputKnown = true, !starting
	}
}

// claudeName finds a model's family and version among what providers put around them.
var claudeName = regexp.MustCompile(`(?:^|[./])claude-([a-z]+-\d{1,2}(?:-\d{1,2})?)(?:[-@]\d{8})?(?:-v\d+(?::\d+)?)?$`)

// claudePrices follow the list of the pinned Claude Code.
var claudePrices = map[string]Price{
	"haiku-4-5": {1, 0.1, 5}, "haiku-5-5": {0.1, 0.01, 0.5},
	"sonnet-4-5": {3, 0.3, 15}, "sonnet-4-6": {3, 0.3, 15},
	"sonnet-5": {2, 0.2, 10}, "sonnet-5-5": {2, 0.1, 10}, "sonnet-5-6": {2, 0.1, 10},
	"opus-4-5": {5, 0.5, 25}, "opus-4-6": {5, 0.5, 25}, "opus-4-7": {5, 0.5, 25}, "opus-4-8": {5, 0.5, 25},
	"opus-5": {5, 0.5, 25}, "opus-5-5": {4, 0.2, 20}, "opus-5-6": {4, 0.2, 20},
	"fable-5": {10, 1, 50}, "fable-5-1": {10, 0.25, 50}, "fable-5-2": {8, 0.2, 40},
}

// dearestClaude is the guess for a model without a price, so that a cap errs on the safe side.
var dearestClaude = claudePrices["fable-5"]

// ClaudePrice is the list price of one of Anthropic's models, by its name at any provider.
func ClaudePrice(model string) (Price, bool) {
	name := claudeName.FindStringSubmatch(model)
	if name == nil {
		return Price{}, false
	}
	price, ok := claudePrices[name[1]]
	return price, ok
}
