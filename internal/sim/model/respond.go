package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
)

// object is JSON on its way out.
type object map[string]any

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
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": kind, "message": s.text}})
}

// writeResponse streams the step as server-sent events. As with the real API,
// the count of output tokens is only true in the last of them.
func (s Step) writeResponse(w http.ResponseWriter, id, model string) {
	s.writeHeader(w, "text/event-stream", http.StatusOK)
	send := func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event) // holds only strings and numbers
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
	index := 0
	sendBlock := func(start, delta object) {
		send("content_block_start", object{"index": index, "content_block": start})
		send("content_block_delta", object{"index": index, "delta": delta})
		send("content_block_stop", object{"index": index})
		index++
	}

	send("message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": model, "content": []object{},
		"usage": object{
			"input_tokens":                s.tokens.Input,
			"output_tokens":               min(1, s.tokens.Output),
			"cache_read_input_tokens":     s.tokens.CacheRead,
			"cache_creation_input_tokens": s.tokens.CacheWrite,
			"cache_creation": object{
				"ephemeral_1h_input_tokens": s.tokens.CacheWriteHour,
				"ephemeral_5m_input_tokens": s.tokens.CacheWrite - s.tokens.CacheWriteHour,
			},
		},
	}})
	if s.text != "" {
		sendBlock(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": s.text})
	}
	if s.tool != "" {
		sendBlock(
			object{"type": "tool_use", "id": "toolu_" + id, "name": s.tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": string(s.input)},
		)
	}
	send("message_delta", object{
		"delta": object{"stop_reason": s.stopReason},
		"usage": object{
			"output_tokens":   s.tokens.Output,
			"server_tool_use": object{"web_search_requests": s.tokens.WebSearches},
		},
	})
	send("message_stop", object{})
}
