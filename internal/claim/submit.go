package claim

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// The limits of a submission, in characters.
const (
	maxKey   = 200
	maxTitle = config.MaxIssueTitle
	MaxBody  = config.MaxIssueBody
)

// submitTimeout is how long Submit waits for the issue.
const submitTimeout = 10 * time.Second

// Submission asks for an issue to be created and worked on.
type Submission struct {
	Key      string // one issue is created for each key
	Repo     work.Repo
	Title    string
	Body     string
	Direct   bool   // the text is the approved requirements
	Workflow string // empty is the default
	By       string

	scheduled bool
}

// Receipt says what has become of a submission.
type Receipt struct {
	ItemID   int64 // 0 while the issue is queued
	Number   int
	URL      string
	Repeated bool // an earlier call with the key had made the issue already
}

func (s Submission) check(cfg *config.Config) error {
	for _, field := range []struct {
		name, text string
		limit      int
		required   bool
	}{{"Idempotency-Key", s.Key, maxKey, true}, {"title", s.Title, maxTitle, true}, {"body", s.Body, MaxBody, s.Direct}} {
		if field.required && strings.TrimSpace(field.text) == "" {
			return work.Refuse("invalid", field.name+": it is missing or empty")
		}
		if utf8.RuneCountInString(field.text) > field.limit {
			return work.Refuse("invalid", fmt.Sprintf("%s: it is over the limit of %d characters", field.name, field.limit))
		}
	}
	if s.Direct && !cfg.Approval.SelfApproval {
		return work.Refuse("self_approval", "direct: it would approve the submitter's own text, and `approval.self_approval` is off")
	}
	return nil
}

func (s Submission) digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %q %q %t%s", s.Key, s.Repo.ID, s.Title, s.Body, s.Direct, s.Workflow))
	return hex.EncodeToString(sum[:])
}

func (s Submission) row() db.OpenSubmissionParams {
	return db.OpenSubmissionParams{
		Key: s.Key, Digest: s.digest(), RepoID: s.Repo.ID, Title: s.Title, Body: s.Body, Direct: s.Direct, Actor: s.By,
		Workflow: s.Workflow, Scheduled: s.scheduled,
	}
}

// Submit queues an issue and waits a short while for it. Repeating a call gives
// the same item, or tries again what GitHub had refused. Whatever is wrong with
// a submission is a *work.Refusal.
func (c *Claims) Submit(ctx context.Context, cfg *config.Config, s Submission) (Receipt, error) {
	s.Title, s.Workflow = work.Line(s.Title), strings.ToLower(strings.TrimSpace(s.Workflow))
	if err := s.check(cfg); err != nil {
		return Receipt{}, err
	}
	if err := c.checkWorkflow(ctx, cfg, s); err != nil {
		return Receipt{}, err
	}
	var row db.Submission
	err := c.DB.Tx(ctx, func(tx *db.Tx) (err error) {
		row, err = tx.OpenSubmission(ctx, s.row())
		if err == nil && row.Digest != s.digest() {
			err = work.Refuse("key_reused", "Idempotency-Key: it was used for another submission; give this one a key of its own")
		}
		if err != nil || row.ItemID != nil {
			return err
		}
		return c.startIntake(ctx, tx, row)
	})
	if err != nil {
		return Receipt{}, err
	}
	return c.awaitIssue(ctx, row)
}

// awaitIssue polls the submission's row, since any instance may be the one that creates the issue.
func (c *Claims) awaitIssue(ctx context.Context, row db.Submission) (_ Receipt, err error) {
	repeated, patience := row.ItemID != nil, time.After(submitTimeout)
	for row.ItemID == nil {
		if row.Failure != "" {
			return Receipt{}, work.Refuse("intake_failed", row.Failure)
		}
		select {
		case <-ctx.Done():
			return Receipt{}, ctx.Err()
		case <-patience:
			return Receipt{}, nil
		case <-time.After(50 * time.Millisecond):
		}
		if row, err = c.DB.GetSubmission(ctx, row.ID); err != nil {
			return Receipt{}, err
		}
	}
	it, err := c.DB.Item(ctx, *row.ItemID)
	return Receipt{ItemID: it.ID, Number: it.Number, URL: it.URL, Repeated: repeated}, err
}
