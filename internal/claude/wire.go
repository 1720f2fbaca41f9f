package claude

import (
	"encoding/json"
	"strings"
)

// wireLine is one line of stream-json. Which fields are set depends on Type.
type wireLine struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`

	// system/init
	Version string `json:"claude_code_version"`
	Model   string `json:"model"`
	MCP     []struct {
		Name   string `json:"name"`
		Status string `json:"status"`
	} `json:"mcp_servers"`

	// system/api_retry; Error is also on an assistant line that reports a failure
	Attempt     int    `json:"attempt"`
	MaxRetries  int    `json:"max_retries"`
	ErrorStatus int    `json:"error_status"`
	Error       string `json:"error"`

	// assistant, user
	Message wireMessage `json:"message"`
	// Subagent is the tool call that began the subagent whose line this is, if it is one's.
	Subagent string `json:"parent_tool_use_id"`

	// stream_event
	Event struct {
		Type string `json:"type"`
	} `json:"event"`

	// command_lifecycle
	Command string `json:"command_uuid"`
	State   string `json:"state"`

	wireResult
}

type wireMessage struct {
	Content []wireBlock `json:"content"`
}

type wireResult struct {
	IsError        bool            `json:"is_error"`
	TerminalReason string          `json:"terminal_reason"`
	StopReason     string          `json:"stop_reason"`
	APIError       string          `json:"api_error"`
	APIStatus      int             `json:"api_error_status"`
	Text           string          `json:"result"`
	Errors         []string        `json:"errors"`
	Output         json.RawMessage `json:"structured_output"`
	Answers        []string        `json:"user_message_uuids"`
	CostUSD        *float64        `json:"total_cost_usd"`
}

type wireBlock struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	Content   json.RawMessage `json:"content"`
	IsError   bool            `json:"is_error"`
}

// resultText flattens a tool's result, which is a string or a list of blocks.
func (b wireBlock) resultText() string {
	var text string
	if json.Unmarshal(b.Content, &text) == nil {
		return text
	}
	var blocks []wireBlock
	_ = json.Unmarshal(b.Content, &blocks) // any other shape has no text to show
	parts := make([]string, len(blocks))
	for i, block := range blocks {
		if parts[i] = block.Text; block.Type != "text" {
			parts[i] = "[" + block.Type + "]"
		}
	}
	return strings.Join(parts, "\n")
}
