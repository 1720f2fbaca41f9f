package watch

import (
	"context"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// recordReadiness stores how the pull request stands, and tells people if that has taken a turn for the worse.
func (pr pullRun) recordReadiness(ctx context.Context, tx *db.Tx, row *db.PullRequest, seen pullReading, next action) error {
	readiness := work.ReadinessOf(next.Blockers...)
	if readiness.Ready() {
		verdict, err := pr.ownVerdict(ctx, tx, row)
		if err != nil {
			return err
		}
		readiness.ChecksUnread, readiness.Unverified = seen.CI.Partial, verdict != nil && verdict.Result == work.CheckUnverified
	}
	row.Standing = strings.TrimSpace(next.Why + " " + readiness.Why())
	// A ready pull request stays so while GitHub works out the merge, unless it has also become a draft or lost an approval.
	if !next.Unsure || !row.Readiness.Ready() || len(next.Blockers)-1 != len(row.Readiness.Blockers) {
		row.Readiness, row.Ready = readiness, readiness.State == work.ReadyToMerge
	}
	if next.Unsure && row.Stuck != "" { // the reason may be back in a second
		return nil
	}
	if err := pr.tellIfStuck(ctx, tx, row, next); err != nil {
		return err
	}
	// New commits, their review and their CI are no news. A fix, a repair and a rerun are.
	why := next.Why
	switch {
	case row.Announced == "":
		return nil
	case row.CIRerun && ciState(row.CI) == ciPending:
		why = "A check did not pass, and is being run again."
	case next.Verb != start || next.Cause.Kind() != work.PRFix:
		return nil
	}
	row.Announced = ""
	return pr.tell(ctx, tx, row, "is no longer ready", notify.Message{Event: notify.Ready, Text: why + " factory will say when it is ready again."})
}

// ownVerdict is what factory's checks said of the head, or of the commit that it is an update of. It is nil for a person's.
func (pr pullRun) ownVerdict(ctx context.Context, tx *db.Tx, row *db.PullRequest) (*work.Verdict, error) {
	sha := row.HeadSHA
	if len(row.UpdatedFrom) > 0 {
		sha = row.UpdatedFrom[0]
	}
	verdict, err := tx.VerdictOnHead(ctx, pr.RepoID, pr.Number, sha)
	if db.Missing(err) {
		return nil, nil //nolint:nilnil // a commit need not have one
	}
	return verdict, err
}

func (pr pullRun) announceReady(asked, refused []string) flow.Ending {
	return func(ctx context.Context, tx *db.Tx) error {
		return pr.update(ctx, tx, func(row *db.PullRequest, now time.Time) error {
			readiness := row.Readiness
			if !readiness.Ready() || !ciState(row.CI).clear() { // asking the reviewers took time
				return nil
			}
			row.Announced = string(readiness.State)
			if row.ReadyAt == nil {
				row.ReadyAt = &now
			}
			verdict, err := pr.ownVerdict(ctx, tx, row)
			if err != nil {
				return err
			}
			past, err := tx.PullItems(ctx, pr.RepoID, pr.Number)
			if err != nil {
				return err
			}
			described, err := tx.GetDescription(ctx, db.Or0(row.IssueItemID))
			if err != nil && !db.Missing(err) {
				return err
			}
			text := post.Blocks(readyText(row, asked, refused), botCaveat(row, past), post.Caveats("factory's own checks leave this open:", verdict),
				strings.Join(described.Description.Failures(), " "))
			message := notify.Message{Event: notify.Ready, Tone: notify.Good, Text: text, Next: strings.TrimSuffix(readiness.Next(), ".") + ": " + row.URL}
			if readiness.Unverified {
				message.Tone = notify.Asks
			}
			return pr.tell(ctx, tx, row, "is "+readiness.Headline(), message)
		})
	}
}

func readyText(row *db.PullRequest, asked, refused []string) string {
	text := "CI is green"
	if row.Readiness.ChecksUnread {
		text = "GitHub reports no check in its way"
	} else if ciState(row.CI) == ciNone {
		text = "It has no CI checks"
	}
	if sameChange(row, row.ReviewedSHA) {
		text += ", the review left nothing that must be fixed,"
	}
	sentences := []string{text + " and there is no conflict."}
	for _, blocker := range row.Readiness.Blockers {
		sentences = append(sentences, blocker.Why())
	}
	if row.Readiness.ChecksUnread {
		sentences = append(sentences, "The token may not read all of its checks, such as other Apps' check runs, so factory goes by GitHub's merge state.")
	}
	if row.Bot != "" && row.ReviewedSHA != row.HeadSHA {
		sentences = append(sentences, "The review is of an earlier commit that changed the same lines.")
	} else if row.Bot == "" && len(row.UpdatedFrom) > 0 {
		sentences = append(sentences, "Its base has been merged in since factory's own checks and review.")
	}
	if len(asked) > 0 {
		sentences = append(sentences, "Asked for a review: "+strings.Join(asked, ", ")+".")
	}
	if len(refused) > 0 {
		sentences = append(sentences, "GitHub would not ask "+strings.Join(refused, ", ")+"; check `review.reviewers`.")
	}
	return strings.Join(sentences, " ")
}
