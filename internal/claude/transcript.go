package claude

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/atelier-works/factory/internal/harness"
)

// transcript turns the blocks of messages into entries for people to read.
type transcript struct {
	harness.Transcript
	// calls are the latest tool calls, by which a result learns its tool's name.
	calls []toolCall
}

type toolCall struct{ id, tool string }

func (t *transcript) entry(role string, block wireBlock) (harness.Entry, bool) {
	switch {
	case block.Type == "text" && role == "assistant":
		entry := t.Said(block.Text)
		return entry, entry.Text != ""
	case block.Type == "tool_use":
		return t.call(block), true
	case block.Type == "tool_result":
		return t.result(block), true
	}
	return harness.Entry{}, false
}

func (t *transcript) call(block wireBlock) harness.Entry {
	const remembered = 64
	t.calls = append(t.calls[max(0, len(t.calls)-remembered):], toolCall{t.Line(block.ID), t.Line(block.Name)})

	var input struct {
		Command  string `json:"command"`
		Pattern  string `json:"pattern"`
		FilePath string `json:"file_path"`
	}
	_ = json.Unmarshal(block.Input, &input) // other tools are summed up by their name alone
	return t.Call(block.Name, cmp.Or(input.Command, input.Pattern, input.FilePath), string(block.Input))
}

func (t *transcript) result(block wireBlock) harness.Entry {
	entry := t.Returned("", block.resultText(), block.IsError)
	for _, call := range t.calls {
		if call.id == block.ToolUseID {
			entry.Tool = call.tool
		}
	}
	return entry
}

func (t *transcript) retry(line wireLine) harness.Entry {
	what := "The API could not be reached"
	if line.ErrorStatus != 0 {
		what = fmt.Sprintf("The API answered %d (%s)", line.ErrorStatus, t.Line(line.Error))
	}
	text := fmt.Sprintf("%s. Retry %d of %d follows.", what, line.Attempt, line.MaxRetries)
	return harness.Entry{Kind: harness.EntryRetry, Text: text, IsError: true}
}
