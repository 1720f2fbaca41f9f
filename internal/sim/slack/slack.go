// Package slack simulates one incoming webhook of Slack on loopback. It gives
// the refusals that Slack documents, and keeps the messages that it accepts.
package slack

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
)

// Server is a webhook. It is safe for concurrent use.
type Server struct {
	// URL is the webhook's address, which ends in its token.
	URL string

	http *httptest.Server

	mu       sync.Mutex
	messages []Message
	refusal  Refusal
	requests int
}

// Refusal is the body of one of Slack's errors.
type Refusal string

// The refusals that have nothing to do with the message.
const (
	Revoked     Refusal = "no_service"
	Prohibited  Refusal = "action_prohibited"
	Archived    Refusal = "channel_is_archived"
	RateLimited Refusal = "rate_limited"
	Broken      Refusal = "rollup_error"
)

var statuses = map[Refusal]int{
	Revoked: http.StatusNotFound, Prohibited: http.StatusForbidden, Archived: http.StatusGone,
	RateLimited: http.StatusTooManyRequests, Broken: http.StatusInternalServerError,
}

// Start serves a webhook on a free loopback port.
func Start() *Server {
	s, webhook, mux := &Server{}, "/services/T00000001/B00000001/"+rand.Text(), http.NewServeMux()
	mux.HandleFunc("POST "+webhook, s.receive)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { Revoked.write(w) })
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + webhook
	return s
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

// Messages returns the accepted messages, oldest first. Do not change them.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Requests counts the attempts to send a message, refused ones included.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// Refuse answers every attempt so, until it is called with the empty Refusal.
func (s *Server) Refuse(refusal Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = refusal
}

func (s *Server) receive(w http.ResponseWriter, r *http.Request) {
	var m Message
	err := json.NewDecoder(r.Body).Decode(&m)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	switch {
	case s.refusal != "":
		s.refusal.write(w)
	case err != nil || r.Header.Get("Content-Type") != "application/json":
		Refusal("invalid_payload").write(w)
	case m.Fallback == "" && len(m.Blocks) == 0:
		Refusal("no_text").write(w)
	case !m.valid():
		Refusal("invalid_blocks").write(w)
	default:
		s.messages = append(s.messages, m)
		_, _ = io.WriteString(w, "ok")
	}
}

func (r Refusal) write(w http.ResponseWriter) {
	status, known := statuses[r]
	if !known {
		status = http.StatusBadRequest
	}
	if r == RateLimited {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(r))
}
