package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// outputTool is the tool through which Claude Code asks for a structured reply.
const outputTool = "StructuredOutput"

// Conversation is what one request shows of an agent's session.
type Conversation struct {
	Agent work.Agent
	// ID is the session's id.
	ID    string
	Model string
	Stage Stage
	// Tools are the names of the tools on offer.
	Tools []string
	// Credential is the API key or the bearer token that the request carried.
	Credential string

	FirstPrompt string
	// Prompt is the latest prompt, and Run its number, from 1.
	Prompt  string
	Run     int
	Resumed bool
	// Results are those of the tool calls since Prompt.
	Results []ToolResult

	// Body is the whole request, to check that something is not in it.
	Body string

	responses int // since Prompt
}

// ToolResult is what the agent answered to a tool call.
type ToolResult struct {
	Text    string
	Images  int
	IsError bool
}

type messagesRequest struct {
	Model string `json:"model"`
	Tools []struct {
		Name   string          `json:"name"`
		Schema json.RawMessage `json:"input_schema"`
	} `json:"tools"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

type block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"`
	IsError bool    `json:"is_error"`
}

// content is a list of blocks, or a string that stands for one block of text.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func readConversation(r *http.Request) (Conversation, error) {
	var request messagesRequest
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if err != nil {
		return Conversation{}, fmt.Errorf("read the request: %w", err)
	}
	c := Conversation{
		Agent:      work.Claude,
		ID:         r.Header.Get("X-Claude-Code-Session-Id"),
		Model:      request.Model,
		Credential: cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")),
		Body:       string(body),
	}
	for _, tool := range request.Tools {
		c.Tools = append(c.Tools, tool.Name)
		if tool.Name == outputTool {
			c.Stage = StageOf(tool.Schema)
		}
	}
	for _, message := range request.Messages {
		switch message.Role {
		case "assistant":
			c.responses++
		case "user":
			c.hear(message.Content)
		}
	}
	return c, nil
}

func (c *Conversation) hear(blocks content) {
	for _, b := range blocks {
		switch {
		case b.Type == "tool_result":
			c.Results = append(c.Results, b.toolResult())
		case b.Type == "text" && !fromClaudeCode(b.Text):
			c.prompted(b.Text)
		}
	}
}

func (c *Conversation) prompted(text string) {
	c.Run++
	c.FirstPrompt, c.Prompt = cmp.Or(c.FirstPrompt, text), text
	c.Resumed, c.Results, c.responses = c.Run > 1, nil, 0
}

func (b block) toolResult() ToolResult {
	result := ToolResult{IsError: b.IsError}
	for _, part := range b.Content {
		result.Text += part.Text
		if part.Type == "image" {
			result.Images++
		}
	}
	return result
}

// fromClaudeCode tells the text that Claude Code adds in the user's name from a prompt.
func fromClaudeCode(text string) bool {
	return slices.ContainsFunc([]string{
		"<system-reminder>",
		"[structured-output-enforce]",
		"[Request interrupted",
		"[Image",
		"Base directory for this skill",
		"Continue from where you left off.",
	}, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
