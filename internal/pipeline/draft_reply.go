package pipeline

import (
	"fmt"

	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// draftReply is a draft as the agent gives it.
type draftReply work.Draft

// Check also refuses a part whose own text would hold it up, since its approver is told that `after` says when it starts.
func (d draftReply) Check() error {
	for i, part := range d.Parts {
		if len(prompt.Blockers(prompt.Text(part.Body))) > 0 {
			return fmt.Errorf("the body of part %d says that it depends on or is blocked by an issue: remove that, and order the parts with `after`", i+1)
		}
	}
	return work.Draft(d).Check()
}
