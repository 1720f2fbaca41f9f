package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
)

// event is one of the stream's events, or an error. Its type says which fields are set.
type event struct {
	Type    string   `json:"type"`
	Message *message `json:"message,omitempty"`
	Index   *int     `json:"index,omitempty"`
	Block   *piece   `json:"content_block,omitempty"`
	Delta   *piece   `json:"delta,omitempty"`
	Usage   *usage   `json:"usage,omitempty"`
	Error   *problem `json:"error,omitempty"`
}

type message struct {
	ID      string   `json:"id"`
	Type    string   `json:"type"`
	Role    string   `json:"role"`
	Model   string   `json:"model"`
	Content [0]piece `json:"content"`
	Usage   usage    `json:"usage"`
}

// piece is the start of a block, or what a delta adds to a block or to the message.
type piece struct {
	Type       string    `json:"type,omitempty"`
	Text       *string   `json:"text,omitempty"`
	ID         string    `json:"id,omitempty"`
	Name       string    `json:"name,omitempty"`
	Input      *struct{} `json:"input,omitempty"`
	JSON       string    `json:"partial_json,omitempty"`
	StopReason string    `json:"stop_reason,omitempty"`
}

type usage struct {
	Input      *int64       `json:"input_tokens,omitempty"`
	Output     int64        `json:"output_tokens"`
	CacheRead  *int64       `json:"cache_read_input_tokens,omitempty"`
	CacheWrite *int64       `json:"cache_creation_input_tokens,omitempty"`
	ByLife     *cacheWrites `json:"cache_creation,omitempty"`
	Tools      *serverTools `json:"server_tool_use,omitempty"`
}

type cacheWrites struct {
	Hour    int64 `json:"ephemeral_1h_input_tokens"`
	Minutes int64 `json:"ephemeral_5m_input_tokens"`
}

type serverTools struct {
	WebSearches int64 `json:"web_search_requests"`
}

type problem struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (s Step) writeHeader(w http.ResponseWriter, contentType string, status int) {
	for name, value := range s.header {
		w.Header().Set(name, value)
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
}

func (s Step) writeFailure(w http.ResponseWriter) {
	const statusOverloaded = 529
	kind := cmp.Or(map[int]string{
		http.StatusBadRequest:      "invalid_request_error",
		http.StatusUnauthorized:    "authentication_error",
		http.StatusForbidden:       "permission_error",
		http.StatusNotFound:        "not_found_error",
		http.StatusTooManyRequests: "rate_limit_error",
		statusOverloaded:           "overloaded_error",
	}[s.status], "api_error")
	s.writeHeader(w, "application/json", s.status)
	_ = json.NewEncoder(w).Encode(event{Type: "error", Error: &problem{kind, s.text}})
}

// writeResponse streams the step as server-sent events. As with the real API,
// the count of output tokens is only true in the last of them.
func (s Step) writeResponse(w http.ResponseWriter, id, model string) {
	s.writeHeader(w, "text/event-stream", http.StatusOK)
	send := func(e event) {
		data, _ := json.Marshal(e) // holds only strings and numbers
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e.Type, data)
	}
	index := 0
	sendBlock := func(start, delta piece) {
		send(event{Type: "content_block_start", Index: &index, Block: &start})
		send(event{Type: "content_block_delta", Index: &index, Delta: &delta})
		send(event{Type: "content_block_stop", Index: &index})
		index++
	}

	t := s.tokens
	send(event{Type: "message_start", Message: &message{
		ID: "msg_" + id, Type: "message", Role: "assistant", Model: model,
		Usage: usage{
			Input: &t.Input, Output: min(1, t.Output), CacheRead: &t.CacheRead, CacheWrite: &t.CacheWrite,
			ByLife: &cacheWrites{Hour: t.CacheWriteHour, Minutes: t.CacheWrite - t.CacheWriteHour},
		},
	}})
	if s.text != "" {
		sendBlock(piece{Type: "text", Text: new("")}, piece{Type: "text_delta", Text: &s.text})
	}
	if s.tool != "" {
		sendBlock(
			piece{Type: "tool_use", ID: "toolu_" + id, Name: s.tool, Input: &struct{}{}},
			piece{Type: "input_json_delta", JSON: string(s.input)},
		)
	}
	send(event{
		Type: "message_delta", Delta: &piece{StopReason: s.stopReason},
		Usage: &usage{Output: t.Output, Tools: &serverTools{t.WebSearches}},
	})
	send(event{Type: "message_stop"})
}
