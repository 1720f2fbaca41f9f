package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/secret"
)

// firstByte asks a model on loopback, directly and through a pass in turn. The model ends
// a reply only after its first byte has been read, so a gateway that buffered would time out.
func firstByte(l *lab) []line {
	read := make(chan struct{})
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		must(io.Copy(io.Discard, r.Body))
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"type":"message_start","message":{"usage":{"input_tokens":1}}}`+"\n\n")
		check(http.NewResponseController(w).Flush())
		select {
		case <-read:
		case <-r.Context().Done():
		}
	}))
	l.onClear(model.Close)
	pass, _, err := must(provider.Environment{
		Variables: []string{"ANTHROPIC_BASE_URL=" + model.URL}, Gateway: must(gateway.New(new(secret.Masker))),
		Secrets: &config.Secrets{AnthropicAPIKey: secret.New("made-up-credential")},
	}.Select(l.ctx)).Open(gateway.Terms{CapUSD: 1})
	check(err)
	l.onClear(pass.Close)

	// About 100,000 tokens, as late in a run.
	body := []byte(`{"model":"claude-sonnet-5-6","messages":[` + strings.Repeat(`{"role":"user","content":"`+strings.Repeat(`a line\n`, 500)+`"},`, 100) + `{}]}`)
	client := http.Client{Timeout: 10 * time.Second}
	ask := func(base string) time.Duration {
		request := must(http.NewRequestWithContext(l.ctx, http.MethodPost, base+"/v1/messages", bytes.NewReader(body)))
		request.Header.Set("X-Api-Key", pass.Placeholder)
		sent := time.Now()
		response, err := client.Do(request)
		check(err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			panic(response.Status)
		}
		must(io.ReadFull(response.Body, make([]byte, 1)))
		took := time.Since(sent)
		read <- struct{}{}
		must(io.Copy(io.Discard, response.Body))
		return took
	}
	var added samples
	for range 200 {
		added = append(added, ask(pass.URL)-ask(model.URL))
	}
	p50, p95 := added.percentile(50), added.percentile(95)
	return []line{{
		measure: "Added by the gateway to a response's first byte, for a request of 400 KB",
		result:  fmt.Sprintf("p50 %.1f ms, p95 %.1f ms", p50.Seconds()*1000, p95.Seconds()*1000), target: "p50 < 5 ms", met: p50 < 5*time.Millisecond,
	}}
}
