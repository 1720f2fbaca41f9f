package gateway

import (
	"bufio"
	"compress/gzip"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestOnlyTheRunsPlaceholderAndTheModelsRoutesPass(t *testing.T) {
	t.Parallel()
	f, other := newFixture(t, Terms{CapUSD: 5}, forADollar), newFixture(t, Terms{CapUSD: 5}, forADollar)
	for _, credential := range []string{"", realKey, other.Placeholder} {
		r := f.question()
		if r.Header.Set("Authorization", "Bearer "+credential); do(r).status != http.StatusUnauthorized {
			t.Errorf("%q is taken", credential)
		}
	}
	for _, route := range []string{
		"GET /v1/messages", "POST /v1/messages/batches", "POST /v1/files", "GET /v1/organizations/api_keys", "POST /v1/messages/",
		"POST /v1/messages/../files", "POST /v1/messages%2F..%2Ffiles", "POST //v1/messages", "POST /v1/messages%3F", "POST /v1/messages;x",
	} {
		if method, path, _ := strings.Cut(route, " "); do(f.request(method, path, question)).status != http.StatusNotFound {
			t.Errorf("%s is not refused", route)
		}
	}
	for _, body := range []string{"", "{}", `{"model":1}`, `{"model":"cheap","model":"dear"}`} {
		if do(f.request(http.MethodPost, "/v1/messages", body)).status != http.StatusNotFound {
			t.Errorf("%q is not refused", body)
		}
	}
	if f.Close(); do(f.question()).status != 0 || f.arrivals.Load() != 0 {
		t.Errorf("%d requests arrived, or the pass outlived its run", f.arrivals.Load())
	}
}

func TestTheCredentialIsSwappedAndTheAgentsHeadersAreKept(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Terms{CapUSD: 5}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, strings.Join([]string{
			r.RequestURI, r.Header.Get("X-Api-Key"), r.Header.Get("Anthropic-Beta"), r.Header.Get("Authorization"), r.Header.Get("X-Custom-Host"),
		}, "|"))
	})
	r := f.request(http.MethodPost, "/v1/messages/count_tokens?beta=true", question)
	r.Header.Set("Anthropic-Beta", "oauth-2025-04-20")
	r.Header.Set("X-Custom-Host", "elsewhere") // some gateways would send the credential there
	if got := do(r).body; got != "/base/v1/messages/count_tokens?beta=true|"+realKey+"|oauth-2025-04-20||" || f.Usage() != (Usage{}) {
		t.Errorf("the upstream saw %q; usage %+v", got, f.Usage())
	}
}

func TestAFailurePassesUnchangedButForSecrets(t *testing.T) {
	t.Parallel()
	const said = `{"type":"error", "error":{"type":"rate_limit_error","message":"Slow down, ` + realKey + `"}}`
	f := newFixture(t, Terms{CapUSD: 5}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT")
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = io.WriteString(w, said)
	})
	got := do(f.question())
	if got.status != http.StatusTooManyRequests || got.body != strings.Replace(said, realKey, "[secret]", 1) ||
		got.header.Get("Anthropic-Ratelimit-Unified-Status") != "rejected" || got.header.Get("Retry-After") == "" {
		t.Errorf("the agent got %+v", got)
	}
	if failure := f.Failure(); failure.Status != got.status || failure.Type != "rate_limit_error" || failure.Header.Get("Retry-After") == "" || f.Usage() != (Usage{}) {
		t.Errorf("failure %+v, usage %+v", failure, f.Usage())
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Terms{CapUSD: 5}, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	if got := do(f.question()); f.arrivals.Load() != 1 || got.status != http.StatusBadGateway || !strings.Contains(got.body, "/elsewhere") {
		t.Errorf("%d requests arrived, and the agent got %+v", f.arrivals.Load(), got)
	}
}

func TestAWebPageIsNoReplyAndCostsNothing(t *testing.T) {
	t.Parallel()
	const mislabelled = `{"type":"message","usage":{"input_tokens":0,"output_tokens":100000}}`
	for body, want := range map[string]struct {
		status int
		text   string
		usd    float64
	}{
		"\n<!doctype html><p>Sign in": {http.StatusBadGateway, "a web page", 0},
		mislabelled:                   {http.StatusOK, mislabelled, 1},
	} {
		f := newFixture(t, Terms{CapUSD: 5}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = w.Write([]byte(body))
		})
		if got := do(f.question()); got.status != want.status || !strings.Contains(got.body, want.text) || f.Usage().EstimatedUSD != want.usd {
			t.Errorf("%q: the agent got %+v for $%f, want %+v", body, got, f.Usage().EstimatedUSD, want)
		}
	}
}

func TestAStreamIsNotBuffered(t *testing.T) {
	t.Parallel()
	for _, compressed := range []bool{false, true} {
		heard := make(chan struct{})
		f := newFixture(t, Terms{CapUSD: 5}, func(w http.ResponseWriter, _ *http.Request) {
			write := func(events string) { send(w, events) }
			if compressed {
				w.Header().Set("Content-Type", "text/event-stream")
				w.Header().Set("Content-Encoding", "gzip")
				packed := gzip.NewWriter(w)
				defer packed.Close()
				write = func(events string) {
					_, _ = io.WriteString(packed, events)
					_ = packed.Flush()
					send(w, "")
				}
			}
			write(begins(1000))
			<-heard
			write(ends(200))
		})
		response := must(http.DefaultClient.Do(f.question()))
		events := bufio.NewReader(response.Body)
		first := must(events.ReadString('\n'))
		close(heard)
		all := first + string(must(io.ReadAll(events)))
		response.Body.Close()
		if all != begins(1000)+ends(200) || f.Usage().Tokens != (Tokens{Input: 1000, Output: 200}) {
			t.Errorf("compressed %t: got %q, usage %+v", compressed, all, f.Usage())
		}
	}
}

func TestAnUpstreamThatFailsToAnswer(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		want   int
	}{
		"silent":        {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, http.StatusGatewayTimeout},
		"silent midway": {func(w http.ResponseWriter, r *http.Request) { send(w, begins(1)); <-r.Context().Done() }, 0},
		"hangs up":      {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, http.StatusBadGateway},
		"unreadable":    {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Encoding", "br") }, http.StatusBadGateway},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			terms := Terms{CapUSD: 5}
			if strings.HasPrefix(name, "silent") {
				terms.Silence = 2 * time.Second
			}
			f := newFixture(t, terms, c.answer)
			if got := do(f.question()); got.status != c.want || f.Failure() == nil {
				t.Errorf("the agent got %+v; failure %+v", got, f.Failure())
			}
		})
	}
}

func TestARequestPastTheLimitIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Terms{CapUSD: 5}, forADollar)
	for _, length := range []int64{MaxRequest + 1, -1} {
		r, w := f.request(http.MethodPost, "/v1/messages", strings.Repeat(" ", MaxRequest+1)), httptest.NewRecorder()
		r.ContentLength = length
		if f.serve(w, r); w.Code != http.StatusRequestEntityTooLarge || !strings.Contains(w.Body.String(), "32 MiB") {
			t.Errorf("with the length %d: %d %s", length, w.Code, w.Body)
		}
	}
}

func TestAPrivateAuthorityIsTrusted(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(forADollar))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "ca.pem")
	t.Setenv("NODE_EXTRA_CA_CERTS", file)
	if _, err := New(nil); err == nil || !strings.Contains(err.Error(), "NODE_EXTRA_CA_CERTS") {
		t.Errorf("without the file: %v", err)
	}
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t}
	if f.open(server.URL, Terms{CapUSD: 5}); do(f.question()).status != http.StatusOK {
		t.Errorf("failure %+v", f.Failure())
	}
}

func TestTheDaemonsProxyIsUsed(t *testing.T) {
	asked := make(chan string, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	t.Setenv("HTTPS_PROXY", proxy.URL)
	t.Setenv("NO_PROXY", "other.invalid")
	f := &fixture{t: t}
	f.open("https://model.invalid", Terms{CapUSD: 5})
	if do(f.question()); len(asked) == 0 || <-asked != "CONNECT model.invalid:443" {
		t.Errorf("the proxy was not asked; failure %+v", f.Failure())
	}
}
