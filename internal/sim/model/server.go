// Package model is a scripted Messages API and Responses API on loopback, for tests that run the
// real Claude Code and Codex. A Script says what the model does in a conversation. How far
// that has got is read from each request's messages, so that conversations can
// run side by side, be killed and be resumed.
package model

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"github.com/atelier-works/factory/internal/gateway"
)

// Script returns all the steps that answer a conversation's latest prompt, from
// the first. It is called for every request, possibly from several goroutines,
// and may choose its later steps by the Results so far. A resumed conversation
// has a new prompt, and so starts at the first step again.
type Script func(Conversation) []Step

// Always is the script that takes the same steps in every conversation.
func Always(steps ...Step) Script {
	return func(Conversation) []Step { return steps }
}

// Server is a running model.
type Server struct {
	// URL is the value for ANTHROPIC_BASE_URL, and with /v1 that for OPENAI_BASE_URL.
	URL string

	script  Script
	http    *httptest.Server
	closing chan struct{}

	mu       sync.Mutex
	requests []Conversation
	failures map[stepKey]int
	usd      float64
	waiting  int
}

// stepKey names one step of one run. Failures leave no trace in the messages, so
// they are the one thing that has to be counted.
type stepKey struct {
	conversation string
	run, step    int
}

// Start serves a script until Close.
func Start(script Script) *Server {
	s := &Server{
		script:   script,
		closing:  make(chan struct{}),
		failures: map[stepKey]int{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.answer)
	mux.HandleFunc("POST /v1/responses", s.answerCodex)
	mux.HandleFunc("GET /v1/models", func(http.ResponseWriter, *http.Request) {}) // for doctor
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close drops the requests that still wait, and stops the server.
func (s *Server) Close() {
	close(s.closing)
	s.http.Close()
}

// Requests returns, for every request so far, the conversation that it showed.
func (s *Server) Requests() []Conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Conversations returns each conversation as it was last seen, oldest first.
// Given stages, it returns only theirs.
func (s *Server) Conversations(stages ...Stage) []Conversation {
	return s.lastSeen(stages, func(a, b Conversation) bool { return a.ID == b.ID })
}

// Runs is like Conversations, with an entry for each prompt, such as each round of a change.
func (s *Server) Runs(stages ...Stage) []Conversation {
	return s.lastSeen(stages, func(a, b Conversation) bool { return a.ID == b.ID && a.Run == b.Run })
}

func (s *Server) lastSeen(stages []Stage, same func(a, b Conversation) bool) (all []Conversation) {
	for _, request := range s.Requests() {
		if i := slices.IndexFunc(all, func(c Conversation) bool { return same(c, request) }); i >= 0 {
			all[i] = request
		} else if len(stages) == 0 || slices.Contains(stages, request.Stage) {
			all = append(all, request)
		}
	}
	return all
}

// USD returns the cost of all responses served.
func (s *Server) USD() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.usd
}

// Waiting returns how many requests are held by a Wait step.
func (s *Server) Waiting() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.waiting
}

func (s *Server) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	c, err := readConversation(r)
	if err != nil {
		Fail(http.StatusBadRequest).withMessage(err.Error()).writeFailure(w)
		return
	}
	s.locked(func() { s.requests = append(s.requests, c) })

	step := s.nextStep(r, c)
	if step.kind == failure {
		step.writeFailure(w)
		return
	}
	price, _ := gateway.ClaudePrice(c.Model) // another model's tokens are free
	s.locked(func() { s.usd += price.USD(step.tokens) })
	step.writeResponse(w, rand.Text(), c.Model)
}

// nextStep passes over the responses that the conversation already holds, and
// the waits and failures that came before them.
func (s *Server) nextStep(r *http.Request, c Conversation) Step {
	given := c.responses
	for i, step := range s.script(c) {
		switch {
		case given > 0 && step.stopReason != refusal:
			if step.kind == response {
				given--
			}
		case step.kind == wait:
			s.wait(r, step.until)
		case step.kind == response || s.failsAgain(stepKey{c.ID, c.Run, i}, step.times):
			return step
		}
	}
	return Text("I have nothing more to do.")
}

func (s *Server) failsAgain(key stepKey, times int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[key]++
	return times == 0 || s.failures[key] <= times
}

func (s *Server) wait(r *http.Request, until <-chan struct{}) {
	s.locked(func() { s.waiting++ })
	defer s.locked(func() { s.waiting-- })
	select {
	case <-until:
		return
	case <-r.Context().Done():
	case <-s.closing:
	}
	panic(http.ErrAbortHandler) // net/http's way to hang up without an answer
}
