package post

import (
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// Document renders what a step of a workflow wrote, for its issue. approver is empty if nobody was asked.
func Document(text string, by work.Agent, approver string) string {
	signature := "_Written by " + by.Title() + "._"
	if approver != "" {
		signature = "_Written by " + by.Title() + " and approved by " + work.Line(approver) + "._"
	}
	return Blocks(markdown.Defuse(text), markdown.Defuse(signature))
}

// WithNote adds to a post what its approver said.
func WithNote(text, note string) string {
	if note == "" {
		return text
	}
	return Blocks(text, "## Note from the approver", markdown.Defuse(note))
}

// steps lists what a workflow's own steps did for a pull request.
func steps(d work.Description) string {
	if len(d.Steps) == 0 {
		return ""
	}
	var list strings.Builder
	for _, step := range d.Steps {
		fmt.Fprintf(&list, "- **%s:** %s\n", step.Name, work.Line(step.Sentence(d.Verdict.SHA)))
	}
	return markdown.Defuse(Blocks("## Steps of the workflow "+work.Code(d.Workflow), list.String()))
}
