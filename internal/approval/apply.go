package approval

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

// apply acts on the item's newest request, which does not change while the run is open.
func (a *Approvals) apply(r *flow.Run, it work.Item) (work.Outcome, error) {
	request, err := a.DB.BlockingApproval(r.Context(), it.ID)
	if err != nil && !db.Missing(err) {
		return work.Outcome{}, err
	}
	var out work.Outcome
	switch decided := request.Status == work.RequestApproved || request.Status == work.RequestRejected; {
	case !decided && request.ID != 0:
		return expired, nil
	case request.Kind == work.ChangeRequest:
		out, err = work.Outcome{To: editingStatus[it.Kind], Message: decisionSentence("The change was", request)}, nil
	case request.Kind == work.StepRequest:
		out, err = a.resumeStep(r, it, request)
	case request.Status == work.RequestApproved:
		out, err = a.publish(r, it, request)
	default:
		out, err = sendBack(r, it, request)
	}
	out.Actor = request.DecidedBy
	return out, err
}

// editingStatus is where the change loop reads a decision about its commit.
var editingStatus = map[work.Kind]work.Status{work.Issue: work.Implementing, work.PRFix: work.Fixing}

func sendBack(r *flow.Run, it work.Item, request db.ApprovalRequest) (work.Outcome, error) {
	return flow.Commit(r, "send-back", func(ctx context.Context, tx *db.Tx) (work.Outcome, error) {
		out := work.Redraft(it, r.Config.MaxAttempts, decisionSentence("The draft was", request))
		return out, tx.SendDraftBack(ctx, it.ID, it.Attempt, sentBackText(request))
	})
}

// decisionSentence completes a subject such as "The draft was" with who decided what.
func decisionSentence(subject string, request db.ApprovalRequest) string {
	if request.ID == 0 {
		return subject + " lost."
	}
	if request.EditedDraft != nil {
		subject += " edited and"
	}
	text := fmt.Sprintf("%s %s by %s", subject, request.Status, request.DecidedBy)
	if request.Note != "" {
		text += ": " + request.Note
	}
	return work.Sentence(text)
}

// resumeStep returns to the workflow's step that asked, which finds the decision by its own key.
func (a *Approvals) resumeStep(r *flow.Run, it work.Item, request db.ApprovalRequest) (work.Outcome, error) {
	course, err := a.DB.GetCourse(r.Context(), it.ID)
	return work.Outcome{To: item.StatusFor(course.Plan, course.Next().At), Message: decisionSentence("The step "+course.Current()+" was", request)}, err
}
