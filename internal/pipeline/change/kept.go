package change

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// progress is how far the loop has got with one commit. It is the result of the
// loop's steps, and is stored with the commit so that a later run can go on from it.
type progress[R Reply] struct {
	Task    string     `json:"task"`
	Retries int        `json:"retries"` // the item's, when the commit was made
	Reply   R          `json:"reply"`
	Agent   work.Agent `json:"agent,omitempty"` // that replied
	SHA     string     `json:"sha"`
	Tree    string     `json:"tree"`
	Merge   string     `json:"merge"`          // the commit's second parent, if it has one
	Turn    string     `json:"turn,omitempty"` // the job's
	Lead    *R         `json:"lead,omitempty"` // see Made
	// Steered is the newest steering message that Claude had heard.
	Steered int64 `json:"steered,omitempty"`

	Faulty   bool     `json:"faulty"`   // it failed inspection, and was not stored
	Asks     []string `json:"asks"`     // what a person has to approve
	Feedback string   `json:"feedback"` // what the inspection or a person wants mended

	// Verdict is that of an earlier commit for as long as the round that answers it is unfinished.
	Verdict *work.Verdict `json:"verdict,omitempty"`
	Ignored work.Names    `json:"ignored,omitzero"` // the agent's files that the commit lacks
	Doubts  []string      `json:"doubts,omitempty"` // the unverified checks, or the proof, for which it goes back
	Told    []string      `json:"told,omitempty"`   // all such doubts so far
	Passed  bool          `json:"passed"`

	// Release 1 stored these two in place of a verdict.
	Checks    []oldCheck `json:"checks,omitempty"`
	Unchecked string     `json:"unchecked,omitempty"`

	bundle, patch []byte // on their way to the database
}

type oldCheck struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Output  string `json:"output,omitempty"`
}

// verdict is that of a commit that has passed, in whichever release.
func (p progress[R]) verdict() work.Verdict {
	if p.Verdict != nil {
		return *p.Verdict
	}
	verdict := work.Verdict{SHA: p.SHA}
	for _, check := range p.Checks {
		why := "An earlier release of factory ran it, in the agent's own tree, and it failed there and on the base commit."
		if check.Passed {
			why = "An earlier release of factory ran it, and it passed, but in the agent's own tree."
		}
		verdict.Checks = append(verdict.Checks, work.CheckVerdict{
			Command: check.Command, Result: work.CheckUnverified, Obstacle: work.Reason{Code: "earlier_release", Message: why},
		})
	}
	if p.Unchecked != "" {
		verdict.Notes = []work.Reason{{Code: "no_sandbox", Message: p.Unchecked}}
	}
	verdict.Conclude()
	return verdict
}

// keptWork is an item's stored commit, with what a person decided about it.
type keptWork[R Reply] struct {
	progress[R]
	Base     string             `json:"base"`
	Decision work.RequestStatus `json:"decision"`
	Unheard  bool               `json:"unheard,omitempty"` // a steering message came after it
}

// finished reports whether the work needs no further round. A retry's note is for Claude, also when it is the push that was refused.
func (k keptWork[R]) finished(it work.Item) bool {
	noted := it.Note != "" && it.Retries > k.Retries
	return k.Passed && k.Decision != work.RequestRejected && !noted && !k.Unheard
}

func requestKey(sha string) string { return "change-" + sha }

// resume is loadKept for a job whose base may have moved on. Work on a commit that the
// base has lost is dropped, since pushing it would bring back what was rewritten.
func resume[R Reply](ctx context.Context, e *Editor, job Job) (keptWork[R], error) {
	row, err := e.DB.GetCommit(ctx, job.Item.ID)
	if err == nil && job.Head == "" {
		var follows bool
		if follows, err = e.Spaces.Contains(ctx, job.Item, job.Base, row.BaseSHA); follows {
			job.Base = row.BaseSHA
		}
	}
	if err != nil && !db.Missing(err) {
		return keptWork[R]{}, err
	}
	kept, err := loadKept[R](ctx, e.DB, job)
	if err != nil || !kept.Passed {
		return kept, err
	}
	unheard, err := e.DB.SteeringAfter(ctx, job.Item.ID, kept.Steered)
	kept.Unheard = len(unheard) > 0
	return kept, err
}

// CheckHeard is item.CheckHeard for the item's kept commit.
func (e *Editor) CheckHeard(ctx context.Context, it work.Item) error {
	row, err := e.DB.GetCommit(ctx, it.ID)
	if err != nil {
		return err
	}
	var kept struct {
		Steered int64 `json:"steered"`
	}
	if err := json.Unmarshal(row.Progress, &kept); err != nil {
		return fmt.Errorf("decode the kept work: %w", err)
	}
	return item.CheckHeard(ctx, e.DB, it.ID, kept.Steered)
}

func loadKept[R Reply](ctx context.Context, database *db.DB, job Job) (kept keptWork[R], err error) {
	it := job.Item
	row, err := database.GetCommit(ctx, it.ID)
	if db.Missing(err) {
		return kept, nil
	}
	// Work on other requirements, or on another parent, is no use.
	if err != nil || row.Attempt != it.Attempt || row.BaseSHA != job.parent() {
		return kept, err
	}
	if err := json.Unmarshal(row.Progress, &kept.progress); err != nil {
		return kept, fmt.Errorf("decode the kept work: %w", err)
	}
	kept.Base = row.BaseSHA
	request, err := database.GetApprovalByKey(ctx, it.ID, requestKey(row.SHA))
	if db.Missing(err) {
		return kept, nil
	}
	if kept.Decision = request.Status; request.Status == work.RequestRejected {
		kept.Feedback = "A maintainer rejected the change: " + request.Note + "\n\nIt needed approval because:\n" + bullets(kept.Asks)
	}
	return kept, err
}

// KeptMerge returns what the item's kept work merges into a head, if it has any.
// Going on with that keeps an approval from being lost to a base that moves.
func KeptMerge[R Reply](ctx context.Context, e *Editor, it work.Item, head string) (string, error) {
	kept, err := loadKept[R](ctx, e.DB, Job{Plan: workspace.Plan{Item: it}, Head: head})
	return kept.Merge, err
}

// keep stores a commit that has passed inspection.
func (l *loop[R]) keep(ctx context.Context, tx *db.Tx, p progress[R]) error {
	if p.bundle == nil {
		return nil
	}
	encoded, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return tx.SaveCommit(ctx, db.SaveCommitParams{
		ItemID: l.job.Item.ID, Attempt: l.job.Item.Attempt, BaseSHA: l.job.parent(), SHA: p.SHA,
		Bundle: p.bundle, Patch: p.patch, Progress: encoded,
	})
}

// request asks a person about a commit, showing its diff.
func (l *loop[R]) request(ctx context.Context, p progress[R]) (work.Request, error) {
	const shownBytes = 1 << 20
	it := l.job.Item
	if err := item.CheckHeard(ctx, l.DB, it.ID, p.Steered); err != nil {
		return work.Request{}, err
	}
	if err := l.Spaces.Ensure(ctx, it, p.SHA); err != nil {
		return work.Request{}, err
	}
	patch, err := l.mirror().Patch(ctx, l.job.shownFrom(), p.SHA, shownBytes)
	if err != nil {
		return work.Request{}, err
	}
	payload, err := json.Marshal(work.ChangeSummary{Base: l.job.shownFrom(), SHA: p.SHA, Reasons: p.Asks, Patch: patch})
	summary := "The change needs a person's approval before it is pushed:\n" + bullets(p.Asks)
	summary = post.Blocks(summary, post.Caveats("Its checks leave this open:", new(p.verdict())))
	return work.Request{
		Kind: work.ChangeRequest, Key: requestKey(p.SHA), Summary: summary, Payload: payload,
		Body: post.Blocks(summary, markdown.Code(patch, "diff")),
	}, err
}

func bullets(lines []string) string { return "- " + strings.Join(lines, "\n- ") }
