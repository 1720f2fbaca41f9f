package gateway

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
)

const (
	realKey = "made-up-credential"
	// question is for a model that costs $2 for a million tokens of input, and $10 for output.
	question = `{"model":"claude-sonnet-5-6"}`
)

// fixture is a pass to an upstream of the test's own.
type fixture struct {
	*Pass
	t        *testing.T
	arrivals atomic.Int32
}

func newFixture(t *testing.T, terms Terms, answer http.HandlerFunc) *fixture {
	t.Helper()
	f := &fixture{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.arrivals.Add(1)
		_, _ = io.Copy(io.Discard, r.Body) // only then is a hang-up noticed
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	f.open(server.URL, terms)
	return f
}

func (f *fixture) open(address string, terms Terms) {
	f.t.Helper()
	masker := new(secret.Masker)
	masker.Add(secret.New(realKey))
	upstream := Anthropic(MessagesAt(must(url.Parse(address+"/base"))), func(r *http.Request, _ []byte) error {
		r.Header.Set("X-Api-Key", realKey)
		return nil
	})
	f.Pass = must(must(New(masker)).Open(upstream, terms))
	f.t.Cleanup(f.Close)
}

func (f *fixture) request(method, path, body string) *http.Request {
	r := must(http.NewRequestWithContext(f.t.Context(), method, f.URL+path, strings.NewReader(body)))
	r.Header.Set("Authorization", "Bearer "+f.Placeholder)
	return r
}

func (f *fixture) question() *http.Request {
	return f.request(http.MethodPost, "/v1/messages", question)
}

// reply is what an agent got. Its status is 0 if that was no whole reply.
type reply struct {
	status int
	header http.Header
	body   string
}

func do(r *http.Request) reply {
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return reply{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{}
	}
	return reply{response.StatusCode, response.Header, string(body)}
}

func begins(input int) string {
	return fmt.Sprintf("event: message_start\r\ndata: {\"type\":\"message_start\",\"message\":{\"usage\":{\"input_tokens\":%d,\"output_tokens\":1}}}\r\n\r\n", input)
}

func says(text string) string { return fmt.Sprintf("data: {\"delta\":{\"text\":%q}}\n\n", text) }

func ends(output int) string {
	return fmt.Sprintf("data:{\"type\":\"message_delta\",\"usage\":{\"input_tokens\":null,\"output_tokens\":%d}}\n\n", output)
}

func send(w http.ResponseWriter, events string) {
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	_, _ = io.WriteString(w, events)
	_ = http.NewResponseController(w).Flush()
}

// forADollar is a whole reply.
func forADollar(w http.ResponseWriter, _ *http.Request) { send(w, begins(0)+ends(100_000)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
