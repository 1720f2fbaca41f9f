// Package approval takes people's decisions, applies them, and expires the
// requests that nobody decides.
package approval

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// Approvals is what deciding works with.
type Approvals struct {
	DB       *db.DB
	Hub      *github.Hub
	Items    *item.Items
	Poster   *post.Poster
	Engine   *flow.Engine
	Notifier *notify.Notifier
	Config   func() *config.Config
}

// Register adds the flows that act on decisions.
func (a *Approvals) Register() {
	a.Items.Register(item.Stage{Name: "decision", Statuses: []work.Status{work.AwaitingApproval}, Lane: flow.Control, Run: a.apply})
	a.Engine.Register(flow.Definition{Name: proposalFlow, Lane: flow.Control, Run: a.fileProposal, Failed: a.proposalFailed})
}

// Decision is a person's answer to a request.
type Decision struct {
	RequestID int64
	Status    work.RequestStatus // approved or rejected
	Digest    string             // of what the person read; empty skips that check
	Note      string             // the reason, for a rejection
	By        string
	Via       string // such as "cli"
	// Login is By's verified GitHub login. It is empty for a way that cannot say who decided.
	Login string
	// Correction is what the person changed in a draft, if anything.
	Correction *work.Correction
	// SeenEdit is the EditDigest of the issue's edit, if the person was shown one and vouches for it.
	SeenEdit string
}

// Decide is the one way to decide. Repeating a decision is harmless; what cannot
// be decided so gives a *work.Refusal.
func (a *Approvals) Decide(ctx context.Context, d Decision) (db.ApprovalRequest, error) {
	request, err := a.DB.GetApproval(ctx, d.RequestID)
	if err != nil {
		return request, err
	}
	if d.Digest != "" && d.Digest != request.Digest {
		return request, work.Refuse("digest_mismatch", fmt.Sprintf(
			"approval %d is not what you read, since its digest differs; read it again", request.ID))
	}
	said, err := a.wordsOf(request, d)
	if err != nil {
		return request, err
	}
	if request.Status != work.RequestPending {
		if err := checkRepeat(request, d.Status, said); err != nil {
			return request, err
		}
		return request, a.refileProposal(ctx, request)
	}
	if err := a.checkDecider(ctx, request.ItemID, d.Login); err != nil {
		return request, err
	}
	afresh, err := a.checkIssue(ctx, request, d)
	if err != nil {
		return request, err
	}
	err = a.DB.Tx(ctx, func(tx *db.Tx) error {
		it, err := item.Lock(ctx, tx, request.ItemID)
		if err != nil {
			return err
		}
		request, err = tx.DecideApproval(ctx, db.DecideApprovalParams{
			ID: d.RequestID, Status: d.Status, DecidedBy: d.By, DecidedVia: d.Via, Note: said.note, EditedDraft: said.edited,
		})
		if db.Missing(err) { // someone, or the deadline, came first
			if request, err = tx.GetApproval(ctx, d.RequestID); err == nil {
				err = checkRepeat(request, d.Status, said)
			}
			return err
		}
		switch {
		case err != nil:
			return err
		case request.Kind == work.ProposalRequest:
			return a.proposalDecided(ctx, tx, request)
		case afresh != nil:
			return a.rejectedAfterEdit(ctx, tx, it, request, *afresh)
		}
		if err := adoptEdited(ctx, tx, it, said.edited); err != nil {
			return err
		}
		return a.Items.Continue(ctx, tx, it)
	})
	return request, err
}

// checkRepeat is for a request that can no longer be decided. It refuses all but a repeat of the decision that stands.
func checkRepeat(request db.ApprovalRequest, status work.RequestStatus, said words) error {
	switch request.Status {
	case status:
		if !said.newTo(request) {
			return nil
		}
		return work.Refuse("already_decided", fmt.Sprintf(
			"approval %d was already %s by %s, so what you wrote was not taken; say it in a comment on GitHub, or steer the agent",
			request.ID, request.Status, request.DecidedBy))
	case work.RequestPending, work.RequestExpired:
		if request.Kind == work.ProposalRequest {
			return work.Refuse("expired", fmt.Sprintf("proposal %d has expired; file the issue by hand", request.ID))
		}
		return work.Refuse("expired", fmt.Sprintf(
			"approval %d has expired; `factory retry %d` opens it again", request.ID, request.ItemID))
	case work.RequestCancelled:
		return work.Refuse("cancelled", fmt.Sprintf("approval %d was cancelled together with item %d", request.ID, request.ItemID))
	default:
		return work.Refuse("already_decided", fmt.Sprintf(
			"approval %d was already %s by %s; `factory show %d` says what its item waits for now",
			request.ID, request.Status, request.DecidedBy, request.ItemID))
	}
}

// checkDecider enforces approval.self_approval.
func (a *Approvals) checkDecider(ctx context.Context, itemID int64, login string) error {
	it, err := a.DB.Item(ctx, itemID)
	if err != nil || a.Config().Approval.SelfApproval || it.Kind == work.Audit { // an audit is nobody's own work
		return err
	}
	if login == "" {
		return work.Refuse("unidentified", "approval.self_approval is off, and this way cannot say who you are; "+
			"sign in to the Console with GitHub, or answer on the issue")
	}
	started, err := a.DB.StartedBy(ctx, itemID, login)
	if err != nil || !started {
		return err
	}
	return work.Refuse("self_approval", fmt.Sprintf(
		"%s wrote or labelled %s or the issue that it comes from, and approval.self_approval is off; someone else has to decide", login, it.Ref()))
}
