// Package feedback reads what reviewers have said on a pull request, and
// answers it. factory's marked reply is the only record that a piece of feedback
// is dealt with, so none can be consumed without having been answered.
package feedback

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// Piece is a thread, a review's body or a comment that waits for an answer.
type Piece struct {
	ID       int64       `json:"id"`        // in a thread, of the newest comment that asks for something
	ThreadID int64       `json:"thread_id"` // the thread's first comment; 0 outside a thread
	URL      string      `json:"url"`
	Author   github.User `json:"author"`
	At       time.Time   `json:"at"`
	Path     string      `json:"path"`
	Line     int         `json:"line"`
	Outdated bool        `json:"outdated"` // Line is of an older commit
	Remarks  []Remark    `json:"remarks"`  // oldest first

	// Finding is set for what factory's own review found.
	Finding work.Severity `json:"finding"`
	// Review says that it is part of someone's review, and Asks that this review calls for a fix.
	Review bool `json:"review"`
	Asks   bool `json:"asks"`
	// Answered is set for a finding that must be fixed, and so stays open after its reply.
	Answered bool `json:"answered"`
}

// Remark is one trusted comment.
type Remark struct {
	Author string `json:"author"`
	Body   string `json:"body"`
}

// Open is what is left to do on a pull request.
type Open struct {
	Pieces []Piece // oldest first
	// Dismissed holds the open findings whose threads a person has resolved.
	Dismissed []db.PullFindingsRow
}

// NewestRequest is the newest piece that calls for a fix, or 0.
func (o Open) NewestRequest() int64 {
	for _, piece := range slices.Backward(o.Pieces) {
		if piece.Asks {
			return piece.ID
		}
	}
	return 0
}

// Trust says whether a user may instruct the agent.
type Trust func(context.Context, github.User) (bool, error)

// Collect reads the three places in which GitHub keeps feedback.
func Collect(ctx context.Context, database *db.DB, repo *github.Client, number int, trust Trust) (Open, error) {
	var p posts
	var err error
	if p.self, err = repo.Self(ctx); err != nil {
		return Open{}, err
	}
	if p.findings, err = database.PullFindings(ctx, repo.ID(), number); err != nil {
		return Open{}, err
	}
	if p.reviews, err = repo.Reviews(ctx, number); err != nil {
		return Open{}, err
	}
	if len(p.reviews) > 0 { // every thread belongs to a review
		if p.threads, err = repo.Threads(ctx, number); err != nil {
			return Open{}, err
		}
	}
	if p.comments, err = repo.Comments(ctx, number, time.Time{}); err != nil {
		return Open{}, err
	}
	var trustErr error
	p.trusted = func(user github.User) (trusted bool) {
		if trustErr == nil {
			trusted, trustErr = trust(ctx, user)
		}
		return trusted
	}
	open := p.open()
	return open, trustErr
}

// posts is all that has been said on a pull request.
type posts struct {
	self     github.Account
	trusted  func(github.User) bool
	findings []db.PullFindingsRow
	reviews  []github.Review
	threads  []github.Thread
	comments []github.Comment
}

func (p posts) open() (open Open) {
	answered := p.answered()
	add := func(piece Piece) {
		// A finding that must be fixed stands until a review or a person says otherwise.
		if piece.ID != 0 && (!answered[piece.ID] || piece.Finding == work.Must) {
			piece.Answered = answered[piece.ID]
			piece.Asks = piece.Asks && !piece.Answered
			open.Pieces = append(open.Pieces, piece)
		}
	}
	for _, thread := range p.threads {
		finding, found := p.openFinding(thread)
		if !thread.Resolved {
			add(p.inThread(thread, work.Severity(finding.Severity)))
		} else if found {
			open.Dismissed = append(open.Dismissed, finding)
		}
	}
	for _, review := range p.reviews {
		if post.Ours(p.self, review.Author, review.Body) {
			add(p.findingsIn(review))
		} else if review.State != github.ReviewDismissed && p.written(review.Author, review.Body) {
			add(Piece{
				ID: review.ID, URL: review.URL, Author: review.Author, At: review.SubmittedAt, Review: true,
				Asks: review.State != github.ReviewApproved, Remarks: []Remark{{review.Author.Login, review.Body}},
			})
		}
	}
	for _, c := range p.comments {
		if p.written(c.Author, c.Body) {
			add(Piece{ID: c.ID, URL: c.URL, Author: c.Author, At: c.CreatedAt, Remarks: []Remark{{c.Author.Login, c.Body}}})
		}
	}
	slices.SortStableFunc(open.Pieces, func(a, b Piece) int { return a.At.Compare(b.At) })
	return open
}

// written reports whether a post is a trusted person's words. A marked post
// never is, whoever made it: it may be another factory's.
func (p posts) written(author github.User, body string) bool {
	_, _, marked := markdown.ParseMarker(body)
	return !marked && strings.TrimSpace(body) != "" && p.trusted(author)
}

func (p posts) openFinding(thread github.Thread) (db.PullFindingsRow, bool) {
	for _, finding := range p.findings {
		if finding.State == work.FindingOpen && finding.CommentID == thread.Comments[0].ID {
			return finding, true
		}
	}
	return db.PullFindingsRow{}, false
}

func (p posts) inThread(thread github.Thread, finding work.Severity) Piece {
	first := thread.Comments[0]
	piece := Piece{
		ThreadID: first.ID, Path: thread.Path, Line: cmp.Or(thread.Line, thread.OriginalLine), Outdated: thread.Outdated, Finding: finding,
	}
	if finding != "" {
		piece.ID, piece.URL, piece.At = first.ID, first.URL, first.CreatedAt
	}
	for i, c := range thread.Comments {
		switch {
		case post.Ours(p.self, c.Author, c.Body):
			piece.Remarks = append(piece.Remarks, Remark{"factory", c.Body})
		case c.Author.Bot && i > 0: // it may answer whatever factory says
		case p.written(c.Author, c.Body):
			piece.Remarks = append(piece.Remarks, Remark{c.Author.Login, c.Body})
			piece.ID, piece.URL, piece.At, piece.Author = c.ID, c.URL, c.CreatedAt, c.Author
			piece.Review, piece.Asks = true, p.callsForFix(c.ReviewID)
		}
	}
	return piece
}

func (p posts) callsForFix(reviewID int64) bool {
	return !slices.ContainsFunc(p.reviews, func(review github.Review) bool {
		return review.ID == reviewID && (review.State == github.ReviewApproved || review.State == github.ReviewDismissed)
	})
}

// findingsIn gathers the open findings that one of factory's reviews could not put on a line.
func (p posts) findingsIn(review github.Review) (piece Piece) {
	for _, finding := range p.findings {
		if finding.State != work.FindingOpen || finding.CommentID != 0 || finding.ReviewGithubID != review.ID {
			continue
		}
		piece.ID, piece.URL, piece.At = review.ID, review.URL, review.SubmittedAt
		if severity := work.Severity(finding.Severity); piece.Finding == "" || severity.Compare(piece.Finding) < 0 {
			piece.Finding = severity
		}
		text := fmt.Sprintf("%s, at %s:%d: %s", finding.Severity, cmp.Or(finding.Path, "the whole change"), finding.Line, finding.Message)
		piece.Remarks = append(piece.Remarks, Remark{"factory", text})
	}
	return piece
}

// answerKind is followed, in a reply's marker, by the ids of what it answers.
const answerKind = "pr_fix-reply"

func (p posts) answered() map[int64]bool {
	answered := map[int64]bool{}
	note := func(author github.User, body string) {
		kind, _, _ := markdown.ParseMarker(body)
		if ids, answers := strings.CutPrefix(kind, answerKind+"-"); answers && author.ID == p.self.ID {
			for digits := range strings.SplitSeq(ids, "-") {
				id, _ := strconv.ParseInt(digits, 10, 64)
				answered[id] = true
			}
		}
	}
	for _, thread := range p.threads {
		for _, c := range thread.Comments {
			note(c.Author, c.Body)
		}
	}
	for _, c := range p.comments {
		note(c.Author, c.Body)
	}
	return answered
}
