package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// turn is one response: perhaps some words, and a tool call that really happens.
type turn struct {
	say   string
	tool  string
	input json.RawMessage
	call  func(context.Context) (string, error)
}

func (t turn) saying(words string) turn {
	t.say = words
	return t
}

// toolInput has the parameters of all the tools.
type toolInput struct {
	Pattern string `json:"pattern,omitempty"`
	Command string `json:"command,omitempty"`
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
	Old     string `json:"old_string,omitempty"`
	New     string `json:"new_string,omitempty"`
}

func encode[T any](input T) json.RawMessage {
	data, _ := json.Marshal(input) // inputs hold only strings, integers and booleans
	return data
}

func list() turn {
	return turn{tool: "Glob", input: encode(toolInput{Pattern: "*"}), call: func(context.Context) (string, error) {
		names, err := filepath.Glob("[^.]*")
		return strings.Join(names, "\n"), err
	}}
}

func read(path string) turn {
	return turn{tool: "Read", input: encode(toolInput{Path: path}), call: func(context.Context) (string, error) {
		data, err := os.ReadFile(path)
		return string(data), err
	}}
}

func shell(command string) turn {
	return turn{tool: "Bash", input: encode(toolInput{Command: command}), call: func(ctx context.Context) (string, error) {
		output, err := exec.CommandContext(ctx, "sh", "-c", command).CombinedOutput()
		return string(output), err
	}}
}

func reply[T any](summary string, output T) turn {
	return turn{say: summary, tool: "StructuredOutput", input: encode(output), call: func(context.Context) (string, error) {
		return "Structured output provided successfully", nil
	}}
}

func (e edit) turn() turn {
	t := turn{tool: "Write", input: encode(toolInput{Path: e.Path, Content: e.After})}
	if e.Before != "" {
		t = turn{tool: "Edit", input: encode(toolInput{Path: e.Path, Old: e.Before, New: e.After})}
	}
	t.call = func(context.Context) (string, error) {
		if err := e.apply(); err != nil {
			return "", err
		}
		return fmt.Sprintf("The file %s has been updated.", e.Path), nil
	}
	return t
}

func (e edit) apply() error {
	if e.Before == "" {
		return writeFile(e.Path, e.After)
	}
	data, err := os.ReadFile(e.Path)
	switch text := string(data); {
	case err != nil:
		return err
	case strings.Contains(text, e.After): // an earlier run got this far
		return nil
	case !strings.Contains(text, e.Before):
		return fmt.Errorf("the text to replace is not in %s", e.Path)
	default:
		return writeFile(e.Path, strings.Replace(text, e.Before, e.After, 1))
	}
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}
