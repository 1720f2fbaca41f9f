package console

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// entriesPerPage keeps a page light.
const entriesPerPage = 150

// entry is a piece of a transcript as a line to scan and a text to unfold.
type entry struct {
	view.Entry
	Line             string
	Before, Unfolded string // Before is what an edit replaced
}

func readable(e view.Entry) entry {
	shown := entry{Entry: e, Unfolded: e.Text}
	if e.Kind != "tool_call" {
		shown.Tool = ""
		first, _, _ := strings.Cut(strings.TrimSpace(e.Text), "\n")
		shown.Line = cmp.Or(work.Shorten(work.Line(first), 160), "No output")
		return shown
	}
	shown.Line = strings.TrimPrefix(e.Summary, e.Tool) // the page sets the tool apart
	var input struct {
		Command string `json:"command"`
		Content string `json:"content"`
		Old     string `json:"old_string"`
		New     string `json:"new_string"`
	}
	if json.Unmarshal([]byte(e.Text), &input) == nil {
		shown.Before, shown.Unfolded = input.Old, cmp.Or(input.Command, input.Content, input.New, e.Text)
	}
	return shown
}
