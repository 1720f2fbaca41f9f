package pipeline

import (
	"context"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline/review"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// reviewReport is what the parts found, put together.
type reviewReport struct {
	Agent    work.Agent       `json:"agent,omitempty"`
	Scope    review.Scope     `json:"scope"`
	Shell    bool             `json:"shell,omitempty"`
	Summary  string           `json:"summary"`
	Findings []review.Placed  `json:"findings"` // the new ones
	Earlier  []review.Earlier `json:"earlier"`
	Skipped  []string         `json:"skipped"`
	Unread   []string         `json:"unread"`

	Dependency bool `json:"dependency,omitempty"`
	OwnHead    bool `json:"own_head,omitempty"` // factory made the head
}

// report joins the parts' replies. A part that was not read has none.
func (v *reviewer) report(ctx context.Context, replies []*reviewReply) (reviewReport, error) {
	change, err := v.change()
	if err != nil {
		return reviewReport{}, err
	}
	plan, earlier := v.plan, v.brief.Talk.Earlier
	var summaries []string
	var findings []work.Finding
	var verdicts []review.Verdict
	for part, reply := range replies {
		if reply == nil {
			plan.MarkUnread(plan.Parts[part])
			continue
		}
		if !slices.Contains(summaries, reply.Summary) {
			summaries = append(summaries, reply.Summary)
		}
		findings = append(findings, reply.Findings...)
		for _, verdict := range reply.Threads {
			asked := func(e review.Earlier) bool { return e.Handle == verdict.CommentID && plan.Owner(e.Path) == part }
			if slices.ContainsFunc(earlier, asked) {
				verdicts = append(verdicts, verdict)
			}
		}
	}
	report := reviewReport{Scope: v.brief.Scope, Shell: v.hasShell(), Summary: post.Blocks(summaries...), Skipped: plan.Skipped, Unread: plan.Unread}
	report.Dependency, report.OwnHead = v.brief.Dependency, v.brief.Verdict != nil
	report.Findings, report.Earlier = review.Reconcile(change.Place(findings), earlier, verdicts)
	report.Agent, err = v.DB.Author(ctx, v.item.ID, "review")
	return report, err
}

func (r reviewReport) post() post.Review {
	posted := post.Review{Head: r.Scope.Head, Since: r.Scope.Since, Shell: r.Shell, Summary: r.Summary, Skipped: r.Skipped, Unread: r.Unread}
	posted.Agent, posted.Dependency, posted.OwnHead = r.Agent, r.Dependency, r.OwnHead
	for _, finding := range r.Findings {
		posted.Findings = append(posted.Findings, post.Finding{Finding: finding.Finding, Anchored: finding.Anchored})
	}
	for _, old := range r.Earlier {
		switch old.State {
		case work.FindingOpen:
			posted.Standing = append(posted.Standing, post.Finding{Finding: old.Finding, URL: old.URL})
		case work.FindingFixed:
			posted.Fixed++
		}
	}
	return posted
}

// findingThread is where a finding was posted. It is zero for one in the review's body.
type findingThread struct {
	ID        string `json:"id"`
	CommentID int64  `json:"comment_id"`
}

// findThreads asks GitHub which findings became threads, since it may have refused them all.
func (v *reviewer) findThreads(report reviewReport, link post.Link) func(context.Context) ([]findingThread, error) {
	return func(ctx context.Context) ([]findingThread, error) {
		found := make([]findingThread, len(report.Findings))
		if !slices.ContainsFunc(report.Findings, func(f review.Placed) bool { return f.Anchored }) {
			return found, nil
		}
		threads, err := v.repo(v.item).Threads(ctx, v.item.Number)
		for i, finding := range report.Findings {
			if thread, ok := post.FindingThread(threads, link, i, finding.Severity); ok {
				found[i] = findingThread{ID: thread.ID, CommentID: thread.Comments[0].ID}
			}
		}
		return found, err
	}
}

func (v *reviewer) record(report reviewReport, link post.Link) func(context.Context, *db.Tx, []findingThread) error {
	return func(ctx context.Context, tx *db.Tx, threads []findingThread) error {
		id, err := tx.InsertReview(ctx, db.InsertReviewParams{
			ItemID: v.item.ID, RepoID: v.item.Repo.ID, PRNumber: v.item.Number, BaseSHA: report.Scope.Base, HeadSHA: report.Scope.Head,
			GithubID: link.ID, URL: link.URL, Summary: report.Summary, Skipped: report.Skipped, Unread: report.Unread,
		})
		if err != nil {
			return err
		}
		insert := func(f review.Placed, thread findingThread, state string) error {
			return tx.InsertFinding(ctx, db.InsertFindingParams{
				ReviewID: id, Path: f.Path, Line: f.Line, Code: f.Code, Severity: string(f.Severity), Message: f.Message,
				Suggestion: f.Suggestion, CommentID: thread.CommentID, ThreadID: thread.ID, State: state,
			})
		}
		for i, finding := range report.Findings {
			if err := insert(finding, threads[i], work.FindingOpen); err != nil {
				return err
			}
		}
		for _, old := range report.Earlier {
			if old.ID == 0 {
				err = insert(old.Placed, findingThread{ID: old.ThreadID, CommentID: old.CommentID}, old.State)
			} else {
				err = tx.UpdateFinding(ctx, old.State, string(old.Severity), old.ID)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// answerThreads resolves the threads of fixed findings. In one that stays open it
// speaks only to answer somebody. The review stands even if GitHub refuses either.
func (v *reviewer) answerThreads(earlier []review.Earlier) error {
	for _, old := range earlier {
		if old.ThreadID == "" {
			continue
		}
		var err error
		fixed := old.State == work.FindingFixed
		if old.Reply != "" && (fixed || old.Discussed) {
			_, err = v.Poster.Verdict(v.run, v.item, post.Thread{FirstCommentID: old.CommentID, ID: old.ThreadID}, old.Reply)
		}
		if fixed && err == nil {
			err = v.Poster.Resolve(v.run, v.item, old.ThreadID)
		}
		if flow.IsWait(err) {
			return err
		} else if err != nil {
			v.run.Log.Warn("A review thread is left as it is", "thread", old.URL, "error", err)
		}
	}
	return nil
}
