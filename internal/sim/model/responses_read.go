package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/codex"
	"github.com/atelier-works/factory/internal/work"
)

type responsesRequest struct {
	Model string `json:"model"`
	Input []struct {
		Type    string  `json:"type"`
		Role    string  `json:"role"`
		Content content `json:"content"`
		Output  content `json:"output"`
		// Tools are described in the text of the one that runs JavaScript.
		Tools json.RawMessage `json:"tools"`
	} `json:"input"`
	Text struct {
		Format struct {
			Schema json.RawMessage `json:"schema"`
		} `json:"format"`
	} `json:"text"`
}

var (
	describedTool = regexp.MustCompile("### `(\\w+)`")
	scriptHeading = regexp.MustCompile(`^Script (\w+)\nWall time .*\nOutput:\n`)
)

func readCodexConversation(r *http.Request) (c Conversation, schema strictSchema, err error) {
	var request responsesRequest
	body, err := io.ReadAll(r.Body)
	if err = cmp.Or(err, json.Unmarshal(body, &request)); err == nil && request.Text.Format.Schema != nil {
		err = json.Unmarshal(request.Text.Format.Schema, &schema)
	}
	if err != nil {
		return c, schema, fmt.Errorf("read the request: %w", err)
	}
	c = Conversation{
		Agent: work.Codex, ID: r.Header.Get("Session-Id"), Model: request.Model, Stage: StageOf(request.Text.Format.Schema),
		Credential: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), Body: string(body),
	}
	answering := false // the items of one response come in a row
	for _, item := range request.Input {
		ofModel := item.Role == "assistant" || item.Type == "custom_tool_call"
		if ofModel && !answering {
			c.responses++
		}
		answering = ofModel
		for _, match := range describedTool.FindAllSubmatch(item.Tools, -1) {
			c.Tools = append(c.Tools, string(match[1]))
		}
		if item.Type == "custom_tool_call_output" {
			c.Results = append(c.Results, scriptResult(item.Output))
		} else if item.Role == "user" && len(item.Content) > 0 && !fromCodex(item.Content[0].Text) {
			c.prompted(item.Content[0].Text)
		}
	}
	return c, schema, nil
}

func scriptResult(parts content) (result ToolResult) {
	for _, part := range parts {
		if result.Text += part.Text; part.Type == "input_image" {
			result.Images++
		}
	}
	heading := scriptHeading.FindStringSubmatch(result.Text)
	result.Text = strings.TrimSpace(scriptHeading.ReplaceAllString(result.Text, ""))
	result.IsError = heading == nil || heading[1] != "completed"
	return result
}

// fromCodex tells the text that Codex and its driver add in the user's name from a prompt.
func fromCodex(text string) bool {
	return slices.ContainsFunc([]string{"<environment_context>", "<turn_aborted>", codex.Reminder},
		func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// strictSchema is a reply's schema, as far as OpenAI's strict mode has rules for it.
type strictSchema struct {
	Properties map[string]strictSchema `json:"properties"`
	Required   []string                `json:"required"`
	Others     json.RawMessage         `json:"additionalProperties"`
	Items      *strictSchema           `json:"items"`
	Type       json.RawMessage         `json:"type"`
}

// strictness refuses a schema as the API does.
func (s strictSchema) strictness() error {
	if s.Items != nil {
		return s.Items.strictness()
	}
	for name, property := range s.Properties {
		if !slices.Contains(s.Required, name) || string(s.Others) != "false" {
			return fmt.Errorf("invalid schema: %s has to be required, and additionalProperties false", name)
		}
		if err := property.strictness(); err != nil {
			return err
		}
	}
	return nil
}

// filled has null for each field that a reply leaves out and that may be null, since a strict model leaves none out.
func (s strictSchema) filled(value json.RawMessage) json.RawMessage {
	var list []json.RawMessage
	var object map[string]json.RawMessage
	switch {
	case s.Items != nil && json.Unmarshal(value, &list) == nil:
		for i := range list {
			list[i] = s.Items.filled(list[i])
		}
		value, _ = json.Marshal(list) // it was JSON a moment ago
	case json.Unmarshal(value, &object) == nil && object != nil:
		for name, property := range s.Properties {
			if field, given := object[name]; given {
				object[name] = property.filled(field)
			} else if strings.Contains(string(property.Type), "null") {
				object[name] = nil
			}
		}
		value, _ = json.Marshal(object)
	}
	return value
}
