package gateway

import (
	"context"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/smithy-go/eventstream"

	"github.com/atelier-works/factory/internal/testkit"
)

func TestWhatAReplyIsCharged(t *testing.T) {
	t.Parallel()
	const stream, whole = "text/event-stream", "application/json"
	for name, c := range map[string]struct {
		kind, body string
		want       Tokens
	}{
		"a stream":          {stream, begins(7) + says("long enough") + ends(1) + ends(2), Tokens{Input: 7, Output: 2}},
		"a stream cut off":  {stream, begins(7) + says(strings.Repeat("word", 30)) + "data: {", Tokens{Input: 7, Output: 30}},
		"noise in a stream": {stream, ": ping\n\ndata: [DONE]\n\n" + begins(7) + "\xff\n" + ends(2), Tokens{Input: 7, Output: 2}},
		"absurd counts":     {stream, begins(-5) + ends(math.MaxInt64), Tokens{Output: 1 << 32}},
		"no counts":         {whole, strings.Repeat("word", 30), Tokens{Input: int64(len(question) / 4), Output: 30}},
		"a whole message": {whole, `{"type":"message","content":[],
			"usage":{"input_tokens":1,"output_tokens":2,"cache_read_input_tokens":3,"cache_creation_input_tokens":5,
			"cache_creation":{"ephemeral_1h_input_tokens":4},"server_tool_use":{"web_search_requests":6}}}`, Tokens{1, 2, 3, 5, 4, 6}},
	} {
		for _, size := range []int{1, 7, 1000} {
			pass := &Pass{upstream: Anthropic(nil, nil), ledger: newLedger(Terms{CapUSD: 1})}
			entry, _ := pass.ledger.admit()
			m := meter{pass: pass, entry: entry, requestSize: len(question)}
			m.start(c.kind, nil)
			for piece := range slices.Chunk([]byte(c.body), size) {
				m.take(piece, false)
			}
			m.take(nil, true)
			if m.finish(); pass.Usage().Tokens != c.want {
				t.Errorf("%s, in pieces of %d: %+v, want %+v", name, size, pass.Usage().Tokens, c.want)
			}
		}
	}
}

func TestARefusalWithinAStreamIsAFailureAndCostsNothing(t *testing.T) {
	t.Parallel()
	var frame strings.Builder
	if err := eventstream.NewEncoder().Encode(&frame, eventstream.Message{
		Headers: eventstream.Headers{{Name: ":exception-type", Value: eventstream.StringValue("throttlingException")}},
		Payload: []byte(`{"message":"Slow down."}`),
	}); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		read       func([]byte, *Reply)
		kind, body string
	}{
		"Anthropic": {readMessage, "text/event-stream", `data: {"type":"error","error":{"type":"overloaded_error","message":"Slow down."}}`},
		"Bedrock":   {readMessage, "application/vnd.amazon.eventstream", frame.String()},
		"OpenAI": {readResponse, "text/event-stream",
			`data: {"type":"response.failed","response":{"model":"gpt-5.5","usage":null,"error":{"message":"Slow down."}}}`},
	} {
		f := newFixture(t, Terms{CapUSD: 5}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			_, _ = io.WriteString(w, c.body)
		})
		f.upstream.Read = c.read
		do(f.question())
		if failure := f.Failure(); failure == nil || failure.Message != "Slow down." || f.Usage() != (Usage{}) {
			t.Errorf("%s: failure %+v, usage %+v", name, failure, f.Usage())
		}
	}
}

func TestWhosePriceApplies(t *testing.T) {
	t.Parallel()
	own, million := Prices{"in-house": {Input: 7}, "claude-opus-5": {}}, Tokens{Input: 1e6}
	for _, c := range []struct {
		asked, answered string
		want            Usage
	}{
		{"claude-haiku-4-5@20251001", "", Usage{EstimatedUSD: 1}},
		{"eu.anthropic.claude-sonnet-4-5-20250929-v1:0", "", Usage{EstimatedUSD: 3}},
		{"a-deployment", "claude-opus-4-5-20251101", Usage{EstimatedUSD: 5}},
		{"in-house", "claude-opus-4-5", Usage{EstimatedUSD: 7, Repriced: true}},
		{"claude-opus-5", "", Usage{Repriced: true}},
		{"claude-sonnet-9", "other", Usage{EstimatedUSD: 10, GuessedUSD: 10}},
	} {
		if c.want.Tokens = million; Anthropic(nil, nil).price(own, c.asked, c.answered, million) != c.want {
			t.Errorf("%s, answered by %q, is not %+v", c.asked, c.answered, c.want)
		}
	}
}

func TestAModelWithoutAPriceOrAGuessIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Terms{CapUSD: 5}, forADollar)
	f.upstream.Guess = nil
	if got := do(f.request(http.MethodPost, "/v1/messages", `{"model":"other"}`)); !strings.Contains(got.body, "has no price") || f.arrivals.Load() != 0 {
		t.Errorf("the agent got %+v", got)
	}
}

func TestRequestsSideBySideOvershootTheCapByOneReply(t *testing.T) {
	t.Parallel()
	var reported Usage
	f := newFixture(t, Terms{CapUSD: 4.5, OnUsage: func(u Usage) { reported = u }}, forADollar)
	if do(f.question()); f.CapMet() {
		t.Error("the cap is met early")
	}
	var all sync.WaitGroup
	for range 30 {
		all.Go(func() { do(f.question()) })
	}
	all.Wait()
	if got := do(f.question()); got.status != http.StatusPaymentRequired || got.header.Get("X-Should-Retry") != "false" {
		t.Errorf("at the cap the agent gets %+v", got)
	}
	if f.Close(); f.arrivals.Load() != 5 || !f.CapMet() || f.Usage().EstimatedUSD != 5 || reported.Tokens != f.Usage().Tokens {
		t.Errorf("%d requests arrived; usage %+v, last reported as %+v", f.arrivals.Load(), f.Usage(), reported)
	}
}

func TestHangingUpHidesNoSpend(t *testing.T) {
	t.Parallel()
	ctx, hangUp := context.WithCancel(t.Context())
	left, cutOff := make(chan struct{}), make(chan struct{})
	f := newFixture(t, Terms{CapUSD: 5}, func(w http.ResponseWriter, r *http.Request) {
		hangUp()
		<-left
		send(w, begins(1000))
		<-r.Context().Done()
		close(cutOff)
	})
	do(f.question().WithContext(ctx))
	close(left)
	if <-cutOff; f.Usage().Input != 1000 {
		t.Errorf("usage %+v", f.Usage())
	}
}

func TestAReplyUnderWayIsChargedAndEndsWithThePass(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Terms{CapUSD: 5}, func(w http.ResponseWriter, r *http.Request) {
		send(w, begins(1000)+says(strings.Repeat("word", 300)))
		<-r.Context().Done()
	})
	response := must(http.DefaultClient.Do(f.question()))
	defer response.Body.Close()
	testkit.Eventually(t, "a first guess at the output", func() bool { return f.Usage().Output == 256 })
	f.Close()
	if _, err := io.ReadAll(response.Body); err == nil || f.Usage().Tokens != (Tokens{Input: 1000, Output: 300}) {
		t.Errorf("the reply ended with %v; usage %+v", err, f.Usage())
	}
}
