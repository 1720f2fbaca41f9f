package pipeline

import (
	"strings"

	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// failureWarnings warns an approver of the steps that the workflow went past.
func (t *turn) failureWarnings() string {
	return strings.Join(work.Description{Steps: t.stepNotes(workflow.Work{})}.Failures(), " ")
}

func (t *turn) resultsText() string {
	var blocks []string
	for _, note := range t.stepNotes(workflow.Work{}) {
		note.Early = true // only the pull request says which commit a step saw
		blocks = append(blocks, "## Step "+note.Name, note.Sentence(""), t.course.Results[note.Name].Document)
	}
	return post.Blocks(blocks...)
}

// stepNotes describes the steps that have run, for a reader of the pushed commit.
func (t *turn) stepNotes(pushed workflow.Work) (notes []work.StepNote) {
	for _, step := range t.course.All() {
		result := t.course.Results[step.Name]
		note := work.StepNote{Name: step.Name, Summary: result.Summary, By: result.By, Note: result.Note, Failure: result.Failure, Early: result.Work.Tree == ""}
		if step.Kind == workflow.Run {
			note.Command = step.Text
		}
		if result.Work.Tree == pushed.Tree {
			note.SHA = pushed.SHA
		}
		if (result.State == workflow.Done || result.State == workflow.Failed) && note.Sentence("") != "" {
			notes = append(notes, note)
		}
	}
	return notes
}
