package change

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

// after is the start of the next commit, for a reply that follows the last.
func (l *loop[R]) after(last progress[R], reply R) progress[R] {
	now := progress[R]{Retries: l.job.Item.Retries, Reply: reply, Told: last.Told, Steered: last.Steered, Turn: l.job.Turn}
	if l.job.Adds {
		now.Lead = last.Lead
	}
	return now
}

// handedTo is kept work as a job finds it. Another step's conversation is not taken up, and its reply goes on describing the change.
func (p progress[R]) handedTo(job Job) progress[R] {
	if p.Turn == job.Turn {
		return p
	}
	if p.Task = ""; p.Lead == nil && job.Adds && p.Reply.Gist().Summary != "" {
		p.Lead = new(p.Reply)
	}
	return p
}

// gist describes the whole commit. One that only commands have made claims nothing about behaviour.
func (p progress[R]) gist() Gist {
	gist := p.Reply.Gist()
	gist.KeepsBehaviour = gist.KeepsBehaviour || gist.Outcome == ""
	if p.Lead == nil {
		return gist
	}
	lead := (*p.Lead).Gist()
	lead.KeepsBehaviour = lead.KeepsBehaviour && gist.KeepsBehaviour
	return lead
}

// Kept is what a workflow needs to know of an item's commit. It is zero if there is none.
type Kept struct {
	workflow.Work
	Base    string       `json:"base"`
	Turn    string       `json:"turn,omitempty"`
	Summary string       `json:"-"`
	Asks    []string     `json:"-"` // what a person has to approve before it is pushed
	Verdict work.Verdict `json:"-"`
}

// summarised reads the part that every stage's reply has.
type summarised struct {
	Summary string `json:"summary"`
}

func (s summarised) Gist() Gist { return Gist{Summary: s.Summary} }

// Stored returns the commit that the item has kept for its present requirements.
func (e *Editor) Stored(ctx context.Context, it work.Item) (Kept, error) {
	row, err := e.DB.GetCommit(ctx, it.ID)
	if db.Missing(err) || err == nil && row.Attempt != it.Attempt {
		return Kept{}, nil
	} else if err != nil {
		return Kept{}, err
	}
	var p progress[summarised]
	if err := json.Unmarshal(row.Progress, &p); err != nil {
		return Kept{}, fmt.Errorf("decode the kept work: %w", err)
	}
	return Kept{Work: workflow.Work{SHA: row.SHA, Tree: p.Tree}, Base: row.BaseSHA, Turn: p.Turn, Asks: p.Asks, Summary: p.gist().Summary, Verdict: p.verdict()}, nil
}

// Kept is Stored, without a commit whose base the plan's base branch has lost.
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
