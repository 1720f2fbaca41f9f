package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/harness"
)

// tool names the tool that an item is a call of, or is empty.
func (it item) tool() string {
	switch it.Type {
	case "commandExecution":
		return "Shell"
	case "fileChange":
		return "Patch"
	case "imageView":
		return "View"
	case "dynamicToolCall":
		return it.Tool
	case "mcpToolCall":
		return "mcp__" + it.Server + "__" + it.Tool
	}
	return ""
}

func (c *conversation) callEntry(it item) (_ harness.Entry, isCall bool) {
	var arguments fileArguments
	_ = json.Unmarshal(it.Arguments, &arguments) // other tools are summed up by their name alone
	subject, input := cmp.Or(it.command(), it.Path, arguments.Pattern, arguments.Path), cmp.Or(it.command(), string(it.Arguments))
	for _, change := range it.Changes {
		path := strings.TrimPrefix(change.Path, c.dir+"/")
		subject, input = subject+" "+path, input+path+"\n"+change.Diff+"\n"
	}
	return c.process.Transcript.Call(it.tool(), subject, input), it.tool() != ""
}

var (
	shellCall = regexp.MustCompile(`(?s)^\S*sh -l?c (.+)$`)
	quoted    = regexp.MustCompile(`(?s)'[^']*'|"(?:[^"\\]|\\.)*"`)
	escaped   = regexp.MustCompile("\\\\([\\\\\"$`])")
)

// command is what the model asked for, without the shell and the quotes that Codex puts around it.
func (it item) command() string {
	call := shellCall.FindStringSubmatch(it.Command)
	if call == nil {
		return it.Command
	}
	return quoted.ReplaceAllStringFunc(call[1], func(piece string) string {
		text := piece[1 : len(piece)-1]
		if piece[0] == '"' {
			return escaped.ReplaceAllString(text, "$1")
		}
		return text
	})
}

func (c *conversation) resultEntry(it item) (_ harness.Entry, isCall bool) {
	output := it.Output + it.Error.Message
	for _, part := range append(it.Content, it.Result.Content...) {
		output += part.Text
	}
	if it.ExitCode != 0 {
		output = fmt.Sprintf("Exit code %d\n%s", it.ExitCode, output)
	}
	return c.process.Transcript.Returned(it.tool(), output, it.Status == "failed" || it.Status == "declined"), it.tool() != ""
}

func (c *conversation) retry() harness.Entry {
	what := "The API could not be reached, or broke off"
	if failure := c.pass.Failure(); failure != nil && failure.Status > http.StatusOK {
		what = fmt.Sprintf("The API answered %d", failure.Status)
	}
	return harness.Entry{Kind: harness.EntryRetry, Text: what + ". A retry follows.", IsError: true}
}
