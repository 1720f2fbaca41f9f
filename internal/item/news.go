package item

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// news is what people are told of a move, if anything.
func news(from work.Status, it work.Item, out work.Outcome) (notify.Message, bool) {
	tell := func(event notify.Event, tone notify.Tone, what, text, next string) (notify.Message, bool) {
		message := notify.Message{Event: event, Tone: tone, Title: headline(it, what), Text: text, Next: next, URL: it.URL, ItemID: it.ID}
		if tone == notify.Bad {
			message.Ping = it.Actor
		}
		return message, true
	}
	standing := work.ItemFacts{ID: it.ID, Status: it.Status, Reason: it.Reason}.Standing()
	unasked := it.ParentID != 0 || it.Kind == work.PRReview && it.Actor == ""
	switch status := it.Status; {
	case from == "" && !unasked && it.Kind != work.Audit:
		return tell(notify.Claimed, notify.Plain, "claimed", out.Message,
			fmt.Sprintf("Nothing yet. `factory logs %d -f` follows the work.", it.ID))
	case status == work.PROpen:
		message, _ := tell(notify.PROpened, notify.Good, "has a pull request", out.Message, "Read it at "+it.PRURL)
		message.URL = it.PRURL
		return message, true
	// What factory starts by itself is quiet until the pull request is ready or needs a person.
	case unasked && it.Kind != work.Issue && !status.Stopped():
		return notify.Message{}, false
	case status == work.Reviewed && it.Kind == work.PRReview:
		return tell(notify.Reviewed, notify.Good, "was reviewed", out.Message, "Read the review at "+it.URL)
	case status == work.Reviewed:
		return tell(notify.Fixed, notify.Plain, "was left as it is", out.Message, "See "+it.URL)
	case status == work.RereviewRequested:
		return tell(notify.Fixed, notify.Good, "has a fix", out.Message, "Read the commit and the replies at "+it.URL)
	case status.Stopped():
		event := map[work.Status]notify.Event{work.Failed: notify.Failed, work.Expired: notify.Expired}[status]
		return tell(cmp.Or(event, notify.NeedsHuman), notify.Bad, standing.Headline, standing.Why, standing.Next)
	case status == work.Cancelled:
		return tell(notify.Cancelled, notify.Plain, "was "+standing.Headline, standing.Why, standing.Next)
	}
	return notify.Message{}, false
}

// tellOfEnd is the news of an issue's item that has ended well without a pull request.
func (s *Items) tellOfEnd(ctx context.Context, tx *db.Tx, it work.Item, out work.Outcome) error {
	message := notify.Message{
		Event: notify.Approved, Tone: notify.Good, Title: headline(it, "has approved requirements"), Text: out.Message, URL: it.URL, ItemID: it.ID,
		Next: "They are on the issue, and the rest is yours.",
	}
	if it.Reason.Code != "" {
		message.Event, message.Title, message.Text, message.Next = notify.Finished, headline(it, "is done"), it.Reason.Message, it.Reason.Next
	} else if !s.config().Implement.Enabled {
		message.Next = "They are on the issue. `implement.enabled` is off, so the rest is yours."
	}
	return s.notifier.Send(ctx, tx, message)
}

func waitingNews(it work.Item, request db.ApprovalRequest) notify.Message {
	what := map[work.RequestKind]string{
		work.RequirementsRequest: "has a draft waiting",
		work.ChangeRequest:       "has a change waiting",
		work.StepRequest:         "has a step waiting",
		work.ProposalRequest:     "proposes an issue",
	}[request.Kind]
	return notify.Message{
		Event: notify.Waiting, Tone: notify.Asks, Title: headline(it, what), Text: request.Summary, URL: it.URL, Ping: it.Actor,
		ItemID: it.ID, ApprovalID: request.ID,
		Next: work.HowToDecide(it.ID, request.ID),
	}
}

// baselineText is empty if all is well.
func baselineText(baseline work.Verdict) string {
	caveats := baseline.Caveats()
	if len(caveats) == 0 {
		return ""
	}
	return work.Shorten(work.BeforeAnyChange+"\n- "+strings.Join(caveats, "\n- "), 1500)
}

func headline(it work.Item, what string) string {
	return notify.Headline(it.Ref(), what, it.Snapshot.Title)
}
