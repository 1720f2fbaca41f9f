package agent

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/prompt"
)

// opening is how a run enters its conversation.
type opening struct {
	sessionID string
	resume    bool
	prompt    string
	// paidBefore is the agent's total for the conversation so far, which its next total will include.
	paidBefore float64
	// heard is the newest steering message that the conversation holds, with this prompt.
	heard int64
}

// open is enter, with the steering messages that the conversation lacks. A run that was cut short
// counts as having heard none, since the agent may not have saved them.
func (a *Agent) open(ctx context.Context, task Task, place Place, last db.LastAgentRunRow, replied bool) (opening, error) {
	opened, err := a.enter(ctx, task, place, last, replied)
	if err != nil {
		return opened, err
	}
	unheard, err := a.messagesAfter(ctx, task.Item.ID, max(opened.heard, task.Steered))
	if opened.heard = unheard.ID; unheard.Text != "" {
		opened.prompt = strings.TrimRight(opened.prompt, "\n") + "\n\n" + unheard.Text
	}
	return opened, err
}

// enter goes on with the task's own conversation if that was cut short or a message came after its reply,
// or with that of the task that it continues. last is the task's latest run, and has no ID if there is none.
func (a *Agent) enter(ctx context.Context, task Task, place Place, last db.LastAgentRunRow, replied bool) (_ opening, err error) {
	var text string
	switch {
	case last.ID == 0 && task.Continues != "":
		if last, err = a.db.LastAgentRun(ctx, task.Item.ID, task.Continues); err != nil && !db.Missing(err) {
			return opening{}, err
		}
		text = cmp.Or(task.FollowUp, prompt.Repeated(task.Prompt))
	case replied && (task.Access != harness.Editing || place.Intact):
		text = prompt.Reopened(task.Access == harness.Scratch)
	case !unfinished(last.Outcome):
	case task.Access == harness.Scratch:
		text = prompt.Restarted(task.Prompt)
	case task.Access == harness.ReadOnly || place.Intact:
		text = prompt.Resumed(task.Prompt)
	}
	if text == "" || last.Agent != task.Agent || !HasConversation(place.Conversations, last) {
		return opening{sessionID: uuid.NewString(), prompt: task.Prompt}, nil
	}
	return opening{sessionID: last.SessionID, resume: true, prompt: text, paidBefore: last.SessionUSD, heard: last.Steered}, nil
}

// spent reports whether a run failed for the sake of the conversation that it took up, so that a new one may succeed.
func (o opening) spent(outcome harness.Outcome) bool {
	return o.resume && (outcome == harness.PromptTooLong || outcome == harness.SessionNotFound)
}
