package agent

import "encoding/json"

// line is one line of Claude Code's stream-json. Its type says which part is set.
type line struct {
	Type      string   `json:"type"`
	Subtype   string   `json:"subtype,omitempty"`
	SessionID string   `json:"session_id"`
	Event     *event   `json:"event,omitempty"`
	Message   *message `json:"message,omitempty"`
	Command   string   `json:"command_uuid,omitempty"`
	State     string   `json:"state,omitempty"`
	*greeting
	*result
}

type greeting struct {
	Version string   `json:"claude_code_version"`
	Model   string   `json:"model"`
	Tools   []string `json:"tools"`
}

type event struct {
	Type string `json:"type"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

// block is some text, a tool's call or a tool's result.
type block struct {
	Type    string          `json:"type"`
	Text    string          `json:"text,omitempty"`
	ID      string          `json:"id,omitempty"`
	Name    string          `json:"name,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	CallID  string          `json:"tool_use_id,omitempty"`
	Content string          `json:"content,omitempty"`
	IsError bool            `json:"is_error,omitempty"`
}

type result struct {
	IsError    bool            `json:"is_error"`
	Reason     string          `json:"terminal_reason"`
	StopReason string          `json:"stop_reason,omitempty"`
	Output     json.RawMessage `json:"structured_output,omitempty"`
	Errors     []string        `json:"errors,omitempty"`
	Turns      int             `json:"num_turns"`
	CostUSD    float64         `json:"total_cost_usd"`
	Answers    []string        `json:"user_message_uuids,omitempty"`
}
