package approval

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

const (
	proposalFlow   = "proposal"
	proposalNotice = "proposal_not_filed"
)

func proposalKey(requestID int64) string { return fmt.Sprintf("proposal-%d", requestID) }

func (a *Approvals) proposalDecided(ctx context.Context, tx *db.Tx, request db.ApprovalRequest) error {
	err := a.Items.Remark(ctx, tx, request.ItemID, decisionSentence(fmt.Sprintf("Proposal %d was", request.ID), request))
	if err != nil || request.Status != work.RequestApproved {
		return err
	}
	_, err = flow.StartWith(ctx, a.Engine, tx, flow.RunSpec{Flow: proposalFlow, Key: proposalKey(request.ID), ItemID: request.ItemID}, request.ID)
	return err
}

// refileProposal goes on with a filing that failed, when its proposal is approved again.
func (a *Approvals) refileProposal(ctx context.Context, request db.ApprovalRequest) error {
	if request.Kind != work.ProposalRequest {
		return nil
	}
	return a.DB.Tx(ctx, func(tx *db.Tx) error {
		if _, err := tx.LockOpenRun(ctx, proposalKey(request.ID)); !db.Missing(err) {
			return err
		}
		_, err := a.Engine.Reopen(ctx, tx, request.ItemID, proposalKey(request.ID))
		return err
	})
}

// fileProposal creates an approved issue once, and links it where it was proposed.
func (a *Approvals) fileProposal(r *flow.Run) (flow.Ending, error) {
	id, err := flow.Input[int64](r)
	if err != nil {
		return nil, err
	}
	request, err := a.DB.GetApproval(r.Context(), id)
	if err != nil {
		return nil, err
	}
	it, err := a.DB.Item(r.Context(), request.ItemID)
	if err != nil {
		return nil, err
	}
	var proposal work.Proposal
	if err := json.Unmarshal(request.Payload, &proposal); err != nil {
		return nil, fmt.Errorf("decode the proposal: %w", err)
	}
	// The digest makes the marker unique, so the clocks of GitHub and the database need not agree.
	kind := "proposal-" + request.Digest[:12]
	it.TriggeredAt = request.CreatedAt.Add(-time.Hour)

	proposer, err := a.DB.Author(r.Context(), it.ID, "")
	if err != nil {
		return nil, err
	}
	issue, err := a.Poster.Proposal(r, it, kind, proposal, proposer, request.Note)
	if err != nil {
		return nil, err
	}
	filed := fmt.Sprintf("Filed as %s#%d.", proposal.Repo.Name, issue.Number)
	switch {
	case proposal.ThreadID != 0:
		_, err = a.Poster.InThread(r, it, kind+"-link", post.Thread{FirstCommentID: proposal.ThreadID}, filed)
	case proposal.PullNumber != 0:
		_, err = a.Poster.Comment(r, it, kind+"-link", filed)
	}
	if flow.IsWait(err) { // a thread that is gone does not undo the filing
		return nil, err
	}
	return func(ctx context.Context, tx *db.Tx) error {
		if err := a.Items.Remark(ctx, tx, it.ID, filed); err != nil {
			return err
		}
		if err := a.Notifier.Clear(ctx, tx, proposalNotice, proposalKey(request.ID), ""); err != nil {
			return err
		}
		return a.Notifier.Send(ctx, tx, notify.Message{
			Event: notify.IssueFiled, Tone: notify.Good, URL: issue.URL, Next: "Label it to start work on it.",
			Title: fmt.Sprintf("%s#%d is filed: %s", proposal.Repo.Name, issue.Number, proposal.Title),
		})
	}, nil
}

func (a *Approvals) proposalFailed(r *flow.Run, failure *flow.Failure) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		id, err := flow.Input[int64](r)
		if err != nil {
			return err
		}
		return a.Notifier.Raise(ctx, tx, notify.Notice{
			Code: proposalNotice, Subject: proposalKey(id), Title: fmt.Sprintf("Proposal %d was not filed", id),
			Message: work.Sentence(failure.Message), Next: fmt.Sprintf("Mend that, then run `factory approve %d` again.", id),
		})
	}
}
