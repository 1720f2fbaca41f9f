package claim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

// labelReading is a fresh reading of a nominee, and the judgement of its label.
type labelReading struct {
	Label     string        `json:"label"`
	Workflow  string        `json:"workflow,omitempty"`
	Labelled  bool          `json:"labelled"` // it is open and carries the label
	Snapshot  work.Snapshot `json:"snapshot"`
	URL       string        `json:"url"`
	UpdatedAt time.Time     `json:"updated_at"`

	EventID    int64     `json:"event_id"`
	Actor      string    `json:"actor"`
	LabelledAt time.Time `json:"labelled_at"`
	Refusal    string    `json:"refusal"` // why the label does not count, if it does not
}

// timelinePolicy outlasts the delay with which GitHub's timeline shows an event.
var timelinePolicy = flow.Policy{Tries: 6}

var errTimelineLags = errors.New("GitHub's timeline does not show the label's last change")

// look reads and judges the nominee. A refusal stands until the issue's update time moves. That time
// is in whole seconds, so a refusal is read again a second later, in case of a change within the same second.
func (a claimRun) look() (labelReading, error) {
	seen, err := flow.Step(a.r, "read", a.read, timelinePolicy)
	if err != nil || seen.Refusal == "" {
		return seen, err
	}
	if err := flow.Sleep(a.r, "settle", "the second of the label to pass", time.Second); err != nil {
		return seen, err
	}
	return flow.Step(a.r, "read-again", a.read, timelinePolicy)
}

func (a claimRun) read(ctx context.Context) (seen labelReading, err error) {
	// The repository may have left the config while the claim waited.
	if served, err := a.DB.RepositoryServed(ctx, a.RepoID); err != nil || !served {
		return seen, err
	}
	if err := a.Pauses.Check(ctx, a.RepoID, pause.Work); err != nil {
		return seen, err
	}
	// In this order, every edit between the label and the snapshot is among the edits.
	events, err := a.client.LabelEvents(ctx, a.Number)
	var issue github.Issue
	if err == nil {
		issue, err = a.client.Issue(ctx, a.Number)
	}
	if errors.Is(err, github.ErrGone) || errors.Is(err, github.ErrNotFound) {
		return seen, nil
	}
	if err != nil || !issue.Open || issue.Pull != (a.Kind != work.Issue) {
		return seen, err
	}
	key, err := perRepoKeyOf(ctx, a.DB.Queries, a.r.Config, a.RepoID)
	if err != nil {
		return seen, err
	}
	return a.chooseLabel(ctx, issue, events, triggersOf(a.r.Config, key, a.Kind, issue.Labels))
}

// chooseLabel takes the oldest label that counts, or the oldest of all if none does.
// The other labels stay on the issue, and have their turn afterwards.
func (a claimRun) chooseLabel(ctx context.Context, issue github.Issue, events []github.LabelEvent, triggers []trigger) (chosen labelReading, err error) {
	added := map[string]github.LabelEvent{}
	for _, t := range triggers {
		own := eventsOf(events, t.label)
		if len(own) == 0 || !own[len(own)-1].Added {
			return chosen, errTimelineLags
		}
		added[t.label] = own[len(own)-1]
	}
	slices.SortFunc(triggers, func(x, y trigger) int { return cmp.Compare(added[x.label].ID, added[y.label].ID) })
	for _, t := range triggers {
		event := added[t.label]
		seen := labelReading{
			Label: t.label, Workflow: t.workflow, Labelled: true, URL: issue.URL, UpdatedAt: issue.UpdatedAt,
			Snapshot: issue.Snapshot(),
			EventID:  event.ID, Actor: event.Actor.Login, LabelledAt: event.At,
		}
		if seen.Refusal, err = a.whyUntrusted(ctx, issue, event); err == nil && seen.Refusal == "" {
			seen.Refusal, err = a.whyNoWorkflow(ctx, t)
		}
		if err != nil || seen.Refusal == "" {
			return seen, err
		}
		chosen = cmp.Or(chosen, seen)
	}
	return chosen, nil
}

func eventsOf(events []github.LabelEvent, label string) []github.LabelEvent {
	return slices.DeleteFunc(slices.Clone(events), func(event github.LabelEvent) bool { return !strings.EqualFold(event.Label, label) })
}

// whyUntrusted returns why a label does not count. Issue templates label in the
// submitter's name, so the label alone proves nothing.
func (a claimRun) whyUntrusted(ctx context.Context, issue github.Issue, event github.LabelEvent) (string, error) {
	const remedy = " Someone who may start work can read it, then remove the label and add it again."
	checker := access.In(a.client, a.r.Config)
	if authorised, err := checker.Authorised(ctx, event.Actor); err != nil || !authorised {
		return fmt.Sprintf("It was labelled by %s, who may not start work.", displayName(event.Actor)) + remedy, err
	}
	editor, edited, err := checker.OutsidersEdit(ctx, issue, event.At)
	if err != nil || !edited {
		return "", err
	}
	return fmt.Sprintf("After it was labelled, it was edited by %s, who may not start work.", displayName(editor)) + remedy, nil
}

func displayName(user github.User) string {
	if user.IsZero() {
		return "a deleted account"
	}
	return user.Login
}
