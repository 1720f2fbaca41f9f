package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/atelier-works/factory/internal/gateway"
)

// outputItem is a message or a tool call of OpenAI's Responses API.
type outputItem struct {
	Type    string       `json:"type"`
	Role    string       `json:"role,omitempty"`
	Phase   string       `json:"phase,omitempty"`
	Content []outputPart `json:"content,omitempty"`
	CallID  string       `json:"call_id,omitempty"`
	Name    string       `json:"name,omitempty"`
	Input   string       `json:"input,omitempty"`
}

type outputPart struct {
	Type    string `json:"type"`
	Text    string `json:"text,omitempty"`
	Refusal string `json:"refusal,omitempty"`
}

type responseEvent struct {
	Type     string         `json:"type"`
	Item     *outputItem    `json:"item,omitempty"`
	Response *wholeResponse `json:"response,omitempty"`
}

type wholeResponse struct {
	ID    string `json:"id"`
	Model string `json:"model"`
	Usage struct {
		Input   int64 `json:"input_tokens"`
		Details struct {
			CacheRead  int64 `json:"cached_tokens"`
			CacheWrite int64 `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		Output int64 `json:"output_tokens"`
		Total  int64 `json:"total_tokens"`
	} `json:"usage"`
}

// answerCodex plays the same scripts as answer does, as the Responses API.
func (s *Server) answerCodex(w http.ResponseWriter, r *http.Request) {
	c, schema, err := readCodexConversation(r)
	if err = cmp.Or(err, schema.strictness()); err != nil {
		Fail(http.StatusBadRequest).withMessage(err.Error()).writeOpenAIFailure(w)
		return
	}
	s.locked(func() { s.requests = append(s.requests, c) })
	step := s.nextStep(r, c)
	if step.kind == failure {
		step.writeOpenAIFailure(w)
		return
	}

	price, _ := gateway.OpenAIPrice(c.Model) // another model's tokens are free
	t, whole := step.tokens, wholeResponse{ID: "resp_" + rand.Text(), Model: c.Model}
	whole.Usage.Input, whole.Usage.Details.CacheRead, whole.Usage.Details.CacheWrite = t.Input+t.CacheRead+t.CacheWrite, t.CacheRead, t.CacheWrite
	// Costs is billed as output here. That is left out of the total, by which Codex sees the context window fill.
	if whole.Usage.Total = whole.Usage.Input + t.Output; t.WebSearches > 0 {
		t.Output, t.WebSearches = t.Output+int64(float64(t.WebSearches)*1e4/price.Output), 0
	}
	whole.Usage.Output = t.Output
	s.locked(func() { s.usd += price.USD(t) })

	step.writeHeader(w, "text/event-stream", http.StatusOK)
	send := func(e responseEvent) {
		data, _ := json.Marshal(e) // holds only strings and numbers
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", e.Type, data)
	}
	if step.stopReason == refusal {
		send(responseEvent{Type: "response.refusal.done"})
	}
	for _, item := range step.items(schema) {
		send(responseEvent{Type: "response.output_item.done", Item: &item})
	}
	send(responseEvent{Type: "response.completed", Response: &whole})
}

func (s Step) items(schema strictSchema) (items []outputItem) {
	say := func(phase string, part outputPart) {
		items = append(items, outputItem{Type: "message", Role: "assistant", Phase: phase, Content: []outputPart{part}})
	}
	switch {
	case s.stopReason == refusal:
		say("final_answer", outputPart{Type: "refusal", Refusal: s.text})
	case s.tool == "":
		say("final_answer", outputPart{Type: "output_text", Text: s.text})
	case s.text != "":
		say("commentary", outputPart{Type: "output_text", Text: s.text})
	}
	if s.tool == outputTool {
		say("final_answer", outputPart{Type: "output_text", Text: string(schema.filled(s.input))})
	} else if s.tool != "" {
		items = append(items, outputItem{Type: "custom_tool_call", CallID: "call_" + rand.Text(), Name: "exec", Input: s.script()})
	}
	return items
}

// script does with Codex's tools what a step does with Claude Code's. Codex's models call theirs from JavaScript.
func (s Step) script() string {
	const prelude = `// @exec: {"yield_time_ms": 3600000}
const input = %s, path = input.file_path;
const has = (name) => ALL_TOOLS.some((tool) => tool.name === name);
const marked = (mark, lines) => lines.replace(/\n$/, "").replace(/^/gm, mark) + "\n";
const patch = async (body) => text(await tools.apply_patch("*** Begin Patch\n" + body + "*** End Patch\n"));
async function shell(cmd) {
  let last = await tools.exec_command({cmd}), output = last.output;
  while (last.exit_code === undefined) output += (last = await tools.write_stdin({session_id: last.session_id})).output;
  if (last.exit_code) throw "Exit code " + last.exit_code + "\n" + output;
  text(output);
}
`
	body, known := map[string]string{
		"Bash": `await shell(input.command);`,
		"Read": `const show = /\.(png|jpeg)$/.test(path) ? image : text;
if (has("read_file")) show(await tools.read_file({path}));
else if (show === image) image(await tools.view_image({path}));
else await shell("cat '" + path + "'");`,
		"Write": `if (has("write_file")) text(await tools.write_file({path, content: input.content}));
else await patch("*** Add File: " + path + "\n" + marked("+", input.content));`,
		"Edit": `if (has("edit_file")) text(await tools.edit_file({path, old: input.old_string, new: input.new_string}));
else await patch("*** Update File: " + path + "\n@@\n" + marked("-", input.old_string) + marked("+", input.new_string));`,
	}[s.tool]
	if !known {
		body = "text(await tools." + strings.ReplaceAll(s.tool, "-", "_") + "(input));"
	}
	return fmt.Sprintf(prelude, s.input) + body
}

func (s Step) writeOpenAIFailure(w http.ResponseWriter) {
	type problem struct {
		Message string `json:"message"`
		Type    string `json:"type"`
		Code    string `json:"code,omitempty"`
	}
	status, kind := s.status, "invalid_request_error"
	if s.openAICode == noQuota {
		status, kind = http.StatusTooManyRequests, noQuota
	}
	s.writeHeader(w, "application/json", status)
	_ = json.NewEncoder(w).Encode(map[string]problem{"error": {s.text, kind, s.openAICode}})
}

const noQuota = "insufficient_quota"

// knownToOpenAIAs gives a failure its code in the Responses API.
func (s Step) knownToOpenAIAs(code string) Step {
	s.openAICode = code
	return s
}
