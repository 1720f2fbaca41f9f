// Package discord simulates one Discord webhook on loopback. It enforces
// Discord's size limits and keeps the messages that it accepts.
package discord

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"math"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

const webhookID = "100000000000000001"

// Server is a webhook. It is safe for concurrent use.
type Server struct {
	// URL is the webhook's address, which ends in its token.
	URL string

	http *http.Server

	mu       sync.Mutex
	messages []Message
	faults   []Fault
	requests int
	deleted  bool
	forum    bool
}

// Fault is an answer that takes the place of accepting a message.
type Fault struct {
	Status int
	// RetryAfter goes with status 429.
	RetryAfter time.Duration
}

// refusal is the body of Discord's errors.
type refusal struct {
	Message    string  `json:"message"`
	Code       int     `json:"code"`
	RetryAfter float64 `json:"retry_after,omitempty"`
}

// Start serves a webhook on a free loopback port.
func Start() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen on loopback: %w", err)
	}
	webhook := "/api/webhooks/" + webhookID + "/" + rand.Text() + rand.Text()
	s := &Server{URL: "http://" + listener.Addr().String() + webhook}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+webhook, s.execute)
	mux.HandleFunc("GET "+webhook, s.describe)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { unknownWebhook(w) })
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close stops the server.
func (s *Server) Close() error { return s.http.Close() }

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

// FailNext answers the next attempts with the faults, one each.
func (s *Server) FailNext(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, faults...)
}

// Delete makes the webhook answer 404 for good.
func (s *Server) Delete() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deleted = true
}

// MakeForum turns the channel into a forum, in which a message has to name its thread.
func (s *Server) MakeForum() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forum = true
}

// stored is the part of a webhook or a message that Discord echoes.
type stored struct {
	ID string `json:"id"`
}

func (s *Server) describe(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.deleted {
		unknownWebhook(w)
		return
	}
	answer(w, http.StatusOK, stored{ID: webhookID})
}

func (s *Server) execute(w http.ResponseWriter, r *http.Request) {
	var m Message
	err := json.NewDecoder(r.Body).Decode(&m)
	if err == nil {
		err = m.check()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	switch {
	case s.deleted:
		unknownWebhook(w)
	case len(s.faults) > 0:
		s.faults[0].write(w)
		s.faults = s.faults[1:]
	case err != nil:
		answer(w, http.StatusBadRequest, refusal{Message: "Invalid Form Body: " + err.Error(), Code: 50035})
	case s.forum && m.ThreadName == "" && !r.URL.Query().Has("thread_id"):
		answer(w, http.StatusBadRequest, refusal{Message: "Webhooks posted to forum channels must have a thread_name or thread_id", Code: 220001})
	case !s.forum && m.ThreadName != "":
		answer(w, http.StatusBadRequest, refusal{Message: "Webhooks can only create threads in forum channels", Code: 220003})
	default:
		s.messages = append(s.messages, m)
		if r.URL.Query().Get("wait") == "true" {
			answer(w, http.StatusOK, stored{ID: strconv.Itoa(len(s.messages))})
		} else {
			w.WriteHeader(http.StatusNoContent)
		}
	}
}

func (f Fault) write(w http.ResponseWriter) {
	switch f.Status {
	case http.StatusNotFound:
		unknownWebhook(w)
	case http.StatusTooManyRequests:
		seconds := f.RetryAfter.Seconds()
		w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(seconds)))
		w.Header().Set("X-RateLimit-Remaining", "0")
		w.Header().Set("X-RateLimit-Reset-After", fmt.Sprint(seconds))
		w.Header().Set("X-RateLimit-Scope", "user")
		answer(w, f.Status, refusal{Message: "You are being rate limited.", RetryAfter: seconds})
	default:
		answer(w, f.Status, refusal{Message: http.StatusText(f.Status)})
	}
}

func unknownWebhook(w http.ResponseWriter) {
	answer(w, http.StatusNotFound, refusal{Message: "Unknown Webhook", Code: 10015})
}

func answer[T refusal | stored](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
