package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// Piece is a thread, a review's body or a comment that waits for an answer. factory's marked
// reply is the only record that one is dealt with, so none is consumed without being answered.
type Piece struct {
	ID       int64       `json:"id"`                // in a thread, of the newest comment that asks for something
	ThreadID int64       `json:"thread_id"`         // the thread's first comment; 0 outside a thread
	NodeID   string      `json:"node_id,omitempty"` // GraphQL's id of the thread
	URL      string      `json:"url"`
	Author   github.User `json:"author"`
	At       time.Time   `json:"at"`
	prompt.Place
	Remarks []prompt.Saying `json:"remarks"` // oldest first

	// Finding is set for what factory's own review found.
	Finding work.Severity `json:"finding"`
	// Review says that it is part of someone's review, and Asks that this review calls for a fix.
	Review bool `json:"review"`
	Asks   bool `json:"asks"`
	// Answered is set for a finding that must be fixed, and so stays open after its reply.
	Answered bool `json:"answered"`
}

// Thread is where the piece is answered, if it is in one.
func (p Piece) Thread() post.Thread { return post.Thread{FirstCommentID: p.ThreadID, ID: p.NodeID} }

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

// NewestRequestByPerson is NewestRequest without the bots'.
func (o Open) NewestRequestByPerson() int64 {
	return Open{Pieces: slices.DeleteFunc(slices.Clone(o.Pieces), func(piece Piece) bool { return piece.Author.Bot })}.NewestRequest()
}

// Open finds the feedback that has no answer yet.
func (c Conversation) Open() (open Open) {
	answered := c.answered()
	add := func(piece Piece) {
		// A finding that must be fixed stands until a review or a person says otherwise.
		if piece.ID != 0 && (!answered[piece.ID] || piece.Finding == work.Must) {
			piece.Answered = answered[piece.ID]
			piece.Asks = piece.Asks && !piece.Answered
			open.Pieces = append(open.Pieces, piece)
		}
	}
	for _, thread := range c.Threads {
		finding, found := c.openFinding(thread)
		if !thread.Resolved {
			add(c.pieceOf(thread, work.Severity(finding.Severity)))
		} else if found {
			open.Dismissed = append(open.Dismissed, finding)
		}
	}
	for _, review := range c.reviews {
		if post.Ours(c.Self, review.Author, review.Body) {
			add(c.findingsIn(review))
		} else if review.State != github.ReviewDismissed && c.isFeedback(review.Author, review.Body) {
			// A bot sums up every push, and puts what it wants changed on the lines or in its verdict.
			asks := review.State == github.ReviewChangesRequested || review.State != github.ReviewApproved && !review.Author.Bot
			add(Piece{
				ID: review.ID, URL: review.URL, Author: review.Author, At: review.SubmittedAt, Review: true,
				Asks: asks, Remarks: []prompt.Saying{c.review(review)},
			})
		}
	}
	for _, comment := range c.comments {
		if c.isFeedback(comment.Author, comment.Body) {
			add(Piece{ID: comment.ID, URL: comment.URL, Author: comment.Author, At: comment.CreatedAt, Remarks: []prompt.Saying{c.comment(comment)}})
		}
	}
	slices.SortStableFunc(open.Pieces, func(a, b Piece) int { return a.At.Compare(b.At) })
	return open
}

// isFeedback reports whether a post is a trusted person's words, and more than commands. A marked post
// never is, whoever made it: it may be another factory's.
func (c Conversation) isFeedback(author github.User, body string) bool {
	_, _, marked := markdown.ParseMarker(body)
	return !marked && strings.TrimSpace(body) != "" && c.roles[author] != "" && !markdown.OnlyCommands(body, c.Self.Login)
}

func (c Conversation) openFinding(thread github.Thread) (db.PullFindingsRow, bool) {
	for _, finding := range c.Findings {
		if finding.State == work.FindingOpen && finding.CommentID == thread.Comments[0].ID {
			return finding, true
		}
	}
	return db.PullFindingsRow{}, false
}

func (c Conversation) pieceOf(thread github.Thread, finding work.Severity) Piece {
	first := thread.Comments[0]
	piece := Piece{ThreadID: first.ID, NodeID: thread.ID, Place: PlaceOf(thread), Finding: finding}
	if finding != "" {
		piece.ID, piece.URL, piece.At = first.ID, first.URL, first.CreatedAt
	}
	for i, comment := range thread.Comments {
		switch {
		case post.Ours(c.Self, comment.Author, comment.Body):
			piece.Remarks = append(piece.Remarks, c.inThread(comment))
		case comment.Author.Bot && i > 0: // it may answer whatever factory says
		case c.isFeedback(comment.Author, comment.Body):
			piece.Remarks = append(piece.Remarks, c.inThread(comment))
			piece.ID, piece.URL, piece.At, piece.Author = comment.ID, comment.URL, comment.CreatedAt, comment.Author
			piece.Review, piece.Asks = true, c.callsForFix(comment.ReviewID)
		}
	}
	return piece
}

func (c Conversation) callsForFix(reviewID int64) bool {
	return !slices.ContainsFunc(c.reviews, func(review github.Review) bool {
		return review.ID == reviewID && (review.State == github.ReviewApproved || review.State == github.ReviewDismissed)
	})
}

// findingsIn gathers the open findings that one of factory's reviews could not put on a line.
func (c Conversation) findingsIn(review github.Review) (piece Piece) {
	for _, finding := range c.Findings {
		if finding.State != work.FindingOpen || finding.CommentID != 0 || finding.ReviewGithubID != review.ID {
			continue
		}
		piece.ID, piece.URL, piece.At = review.ID, review.URL, review.SubmittedAt
		if severity := work.Severity(finding.Severity); piece.Finding == "" || severity.Compare(piece.Finding) < 0 {
			piece.Finding = severity
		}
		place := work.Finding{Path: finding.Path, Line: finding.Line}.Place()
		text := fmt.Sprintf("%s, at %s: %s", finding.Severity, cmp.Or(place, "the whole change"), finding.Message)
		piece.Remarks = append(piece.Remarks, prompt.Saying{Author: "factory", Body: prompt.Text(text), Role: prompt.Factory, Act: prompt.Reviewed, At: review.SubmittedAt})
	}
	return piece
}

func (c Conversation) answered() map[int64]bool {
	answered := map[int64]bool{}
	note := func(author github.User, body string) {
		for _, id := range post.Answers(c.Self, author, body) {
			answered[id] = true
		}
	}
	for _, thread := range c.Threads {
		for _, comment := range thread.Comments {
			note(comment.Author, comment.Body)
		}
	}
	for _, comment := range c.comments {
		note(comment.Author, comment.Body)
	}
	return answered
}
