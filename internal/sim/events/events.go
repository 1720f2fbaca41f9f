// Package events simulates a receiver of Standard Webhooks on loopback. It verifies
// by the standard's text, and shares no code with the library that factory signs with.
package events

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	tolerance = 5 * time.Minute
	maxBody   = 20 << 10 // what the standard recommends
)

// Server is a receiver. It is safe for concurrent use.
type Server struct {
	URL    string // ends in a token
	Secret string

	http *httptest.Server
	key  []byte

	mu     sync.Mutex
	events []Event
	tries  []string
	refuse func(Event) int
}

// Event is what a client sent.
type Event struct {
	ID        string          `json:"-"`
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	Data      json.RawMessage `json:"data"`
}

// Start serves a receiver with a new secret on a free loopback port.
func Start() *Server {
	s, path, mux := &Server{key: []byte(rand.Text())}, "/factory-events/"+rand.Text(), http.NewServeMux()
	mux.HandleFunc("POST "+path, s.receive)
	s.http = httptest.NewServer(mux)
	s.URL, s.Secret = s.http.URL+path, "whsec_"+base64.StdEncoding.EncodeToString(s.key)
	return s
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

// Events returns the accepted events, oldest first.
func (s *Server) Events() []Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}

// Tries returns the id of each attempt, refused ones included.
func (s *Server) Tries() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.tries)
}

// Refuse has status say how to answer each valid event. 0 accepts it, and nil accepts all.
func (s *Server) Refuse(status func(Event) int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refuse = status
}

func (s *Server) receive(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	event := Event{ID: r.Header.Get("webhook-id")}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.tries = append(s.tries, event.ID)
	switch {
	case err != nil:
		http.Error(w, "too large", http.StatusRequestEntityTooLarge)
	case !s.signed(event.ID, r.Header, body):
		http.Error(w, "bad signature", http.StatusUnauthorized)
	case json.Unmarshal(body, &event) != nil || event.Type == "" || event.Timestamp.IsZero() || event.Data == nil:
		http.Error(w, "not an event", http.StatusBadRequest)
	case s.refuse != nil && s.refuse(event) != 0:
		w.WriteHeader(s.refuse(event))
	default:
		s.events = append(s.events, event)
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *Server) signed(id string, header http.Header, body []byte) bool {
	seconds, err := strconv.ParseInt(header.Get("webhook-timestamp"), 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance || id == "" || strings.Contains(id, ".") {
		return false
	}
	mac := hmac.New(sha256.New, s.key)
	fmt.Fprintf(mac, "%s.%d.%s", id, seconds, body)
	return slices.Contains(strings.Fields(header.Get("webhook-signature")), "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}
