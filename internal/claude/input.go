package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/harness"
)

// input is Claude Code's stdin: the prompt, and then the messages. Claude Code exits only once it ends.
type input struct {
	*io.PipeReader
	open   context.Context
	finish context.CancelFunc

	mu   sync.Mutex
	sent int64 // the newest message
}

// startInput feeds the input until end is called or ctx ends. The caller must Close it.
func startInput(ctx context.Context, q harness.Request) *input {
	reader, writer := io.Pipe()
	in := &input{PipeReader: reader}
	in.open, in.finish = context.WithCancel(ctx)
	go func() {
		defer writer.Close()
		lines := json.NewEncoder(writer)
		for line, more := userLine("", q.Prompt), true; more && lines.Encode(line) == nil; {
			line, more = in.next(q.Messages)
		}
	}()
	return in
}

func (in *input) next(messages <-chan harness.Message) (wireInput, bool) {
	select {
	case <-in.open.Done():
		return wireInput{}, false
	case message := <-messages:
		in.mu.Lock()
		defer in.mu.Unlock()
		if in.open.Err() != nil {
			return wireInput{}, false
		}
		in.sent = message.ID
		return userLine(messageUUID(message.ID), message.Text), true
	}
}

// end sends nothing more, and returns the newest message that Claude Code gets.
func (in *input) end() int64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.finish()
	return in.sent
}

type wireInput struct {
	Type    string `json:"type"`
	UUID    string `json:"uuid,omitempty"`
	Message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"message"`
}

// userLine has text in a form that cannot be taken for a slash command,
// some of which Claude Code obeys even when they are turned off.
func userLine(uuid, text string) wireInput {
	if first, _ := utf8.DecodeRuneInString(text); !unicode.IsLetter(first) {
		text = "Your task:\n\n" + text
	}
	line := wireInput{Type: "user", UUID: uuid}
	line.Message.Role, line.Message.Content = "user", text
	return line
}

// Claude Code reports on a message by its UUID, so that carries the message's id.
const uuidPrefix = "fac70000-0000-4000-8000-"

func messageUUID(id int64) string { return fmt.Sprintf("%s%012d", uuidPrefix, id) }

// messageID is 0 for a UUID that is not a message's.
func messageID(uuid string) int64 {
	digits, ours := strings.CutPrefix(uuid, uuidPrefix)
	if id, err := strconv.ParseInt(digits, 10, 64); ours && err == nil {
		return id
	}
	return 0
}
