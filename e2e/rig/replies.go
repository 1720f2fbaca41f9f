package rig

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// Criterion is the one acceptance criterion of Drafts and Implements.
const Criterion = "greeting.txt says hello"

// Drafts is the model's reply with a small draft.
func Drafts(summary string) model.Step {
	return model.Output(work.Draft{
		Summary: summary, Markdown: "## Change\n\nAdd `greeting.txt`.", AcceptanceCriteria: []string{Criterion},
		Diagrams: []work.Diagram{}, OpenQuestions: []string{"Is English enough?"},
	})
}

// Implements is the model's reply after editing.
func Implements(outcome, summary string) model.Step {
	return model.Output(struct {
		Outcome       string          `json:"outcome"`
		Summary       string          `json:"summary"`
		CommitSubject string          `json:"commit_subject"`
		Evidence      []work.Evidence `json:"evidence"`
	}{outcome, summary, "Add a greeting", []work.Evidence{{Criterion: Criterion, How: "The check reads the file."}}})
}

// Implementing is the script that drafts at once, and implements as edit says.
func Implementing(edit model.Script) model.Script {
	return func(c model.Conversation) []model.Step {
		if c.Stage == model.Requirements {
			return []model.Step{Drafts("Greet the reader.")}
		}
		return edit(c)
	}
}

// Reply is the model's reply, written as JSON.
func Reply(format string, args ...any) model.Step {
	return model.Output(json.RawMessage(fmt.Sprintf(format, args...)))
}

var commentID = regexp.MustCompile(`(?m)^[ -]*comment_id: (\d+)`)

// ForEachComment returns a JSON list with an object of these fields for each comment that the model was shown.
func ForEachComment(c model.Conversation, fields string) string {
	var objects []string
	for _, match := range commentID.FindAllStringSubmatch(c.FirstPrompt, -1) {
		objects = append(objects, fmt.Sprintf(`{"comment_id": %s, %s}`, match[1], fields))
	}
	return "[" + strings.Join(objects, ",") + "]"
}
