package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/secret"
)

// Sizes in bytes.
const (
	maxText    = 8 << 10
	maxSummary = 200
	maxQuote   = 600
)

// transcript turns the blocks of messages into entries for people to read.
type transcript struct {
	masker *secret.Masker
	// calls are the latest tool calls, by which a result learns its tool's name.
	calls []toolCall
}

type toolCall struct{ id, tool string }

func (t *transcript) entry(role string, block wireBlock) (harness.Entry, bool) {
	switch {
	case block.Type == "text" && role == "assistant":
		text := shorten(readable(t.masker, block.Text), maxText)
		return harness.Entry{Kind: harness.EntryText, Text: text}, text != ""
	case block.Type == "tool_use":
		return t.call(block), true
	case block.Type == "tool_result":
		return t.result(block), true
	}
	return harness.Entry{}, false
}

func (t *transcript) call(block wireBlock) harness.Entry {
	const remembered = 64
	tool := oneLine(t.masker, block.Name)
	t.calls = append(t.calls[max(0, len(t.calls)-remembered):], toolCall{oneLine(t.masker, block.ID), tool})

	var input struct {
		Command  string `json:"command"`
		Pattern  string `json:"pattern"`
		FilePath string `json:"file_path"`
	}
	_ = json.Unmarshal(block.Input, &input) // other tools are summed up by their name alone
	return harness.Entry{
		Kind:    harness.EntryToolCall,
		Tool:    tool,
		Summary: oneLine(t.masker, tool+" "+cmp.Or(input.Command, input.Pattern, input.FilePath)),
		Text:    shorten(readable(t.masker, string(block.Input)), maxText),
	}
}

func (t *transcript) result(block wireBlock) harness.Entry {
	entry := harness.Entry{
		Kind:    harness.EntryToolResult,
		Text:    shorten(readable(t.masker, block.resultText()), maxText),
		IsError: block.IsError,
	}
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
		what = fmt.Sprintf("The API answered %d (%s)", line.ErrorStatus, oneLine(t.masker, line.Error))
	}
	text := fmt.Sprintf("%s. Retry %d of %d follows.", what, line.Attempt, line.MaxRetries)
	return harness.Entry{Kind: harness.EntryRetry, Text: text, IsError: true}
}

var terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// readable makes text safe to store and to print. Masking comes last, because
// removing a character can join the halves of a secret.
func readable(masker *secret.Masker, text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, terminalCode.ReplaceAllString(text, ""))
	return masker.Mask(strings.Trim(text, "\n"))
}

// shorten leaves out the middle, since output tends to end with its verdict.
func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	const gap = "\n[…]\n"
	half := (size - len(gap)) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}

// oneLine is readable text on one short line.
func oneLine(masker *secret.Masker, text string) string {
	return clip(readable(masker, text), maxSummary)
}

// clip puts the start of text on one line.
func clip(text string, size int) string {
	const more = "…"
	if len(text) > size {
		text = strings.ToValidUTF8(text[:size-len(more)], "") + more
	}
	return strings.Clone(strings.Join(strings.Fields(text), " ")) // lets go of the long original
}
