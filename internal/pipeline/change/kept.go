package change

import (
	"context"
	"encoding/json"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

// keptWork is an item's stored commit, with what a person decided about it.
type keptWork[R Reply] struct {
	progress[R]
	Base     string             `json:"base"`
	Decision work.RequestStatus `json:"decision"`
	Unheard  bool               `json:"unheard,omitempty"` // a steering message came after it
}

// finished reports whether the work needs no further round. A retry's note
// always asks for one, even if the item stopped only because its push was refused.
func (k keptWork[R]) finished(it work.Item) bool {
	noted := it.Note != "" && it.Retries > k.Retries
	return k.Passed && k.Decision != work.RequestRejected && !noted && !k.Unheard
}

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
	kept, err := decodeProgress[replySummary](row.Progress)
	if err != nil {
		return err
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
	if kept.progress, err = decodeProgress[R](row.Progress); err != nil {
		return kept, err
	}
	kept.Base = row.BaseSHA
	request, err := database.GetApprovalByKey(ctx, it.ID, requestKey(row.SHA))
	if db.Missing(err) {
		return kept, nil
	}
	kept.Decision = request.Status
	if request.Status == work.RequestRejected {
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

// Kept is what a workflow needs to know of an item's commit. It is zero if there is none.
type Kept struct {
	workflow.Work
	Base     string       `json:"base"`
	Turn     string       `json:"turn,omitempty"`
	Summary  string       `json:"-"`
	Asks     []string     `json:"-"` // what a person has to approve before it is pushed
	AskPaths []string     `json:"-"` // the files that Asks is about
	Verdict  work.Verdict `json:"-"`
}

// replySummary reads the part that every stage's reply has.
type replySummary struct {
	Summary string `json:"summary"`
}

func (s replySummary) Basics() Basics { return Basics{Summary: s.Summary} }

// Stored returns the commit that the item has kept for its present requirements.
func (e *Editor) Stored(ctx context.Context, it work.Item) (Kept, error) {
	row, err := e.DB.GetCommit(ctx, it.ID)
	if db.Missing(err) || err == nil && row.Attempt != it.Attempt {
		return Kept{}, nil
	} else if err != nil {
		return Kept{}, err
	}
	p, err := decodeProgress[replySummary](row.Progress)
	if err != nil {
		return Kept{}, err
	}
	return Kept{
		Work: workflow.Work{SHA: row.SHA, Tree: p.Tree}, Base: row.BaseSHA, Turn: p.Turn,
		Summary: p.basics().Summary, Asks: p.Asks, AskPaths: p.AskPaths, Verdict: p.verdict(),
	}, nil
}

// Kept is Stored, but returns nothing if the base branch no longer has the commit that the work was made on.
func (e *Editor) Kept(ctx context.Context, plan workspace.Plan) (Kept, error) {
	kept, err := e.Stored(ctx, plan.Item)
	if err != nil || kept.SHA == "" {
		return kept, err
	}
	if follows, err := e.Spaces.Contains(ctx, plan.Item, plan.Base, kept.Base); err != nil || !follows {
		return Kept{}, err
	}
	return kept, nil
}
