package post

import (
	"context"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// The kind of a step's request on its issue is one of these, and then the request's key.
const (
	showsRequest    = "shows:"
	pointsToRequest = "points-to:"
)

// StepRequest is a step that puts what a workflow's step asks on the item's issue.
// If that cannot be read as text, or does not fit, the comment only says where to read it.
func (p *Poster) StepRequest(r *flow.Run, it work.Item, step string, request work.Request, readable bool) error {
	heading := "# The step " + work.Code(step) + " waits for approval"
	kind, text := showsRequest+request.Key, Blocks(heading, howToAnswer, markdown.Defuse(request.Body))
	if !readable || !p.fits(it, kind, text) {
		kind, text = pointsToRequest+request.Key, Blocks(heading, markdown.Defuse(request.Summary), fmt.Sprintf(
			"It cannot be shown whole here, so it cannot be decided here. Read it in the Console or with `factory show %d`, and decide there.", it.ID))
	}
	_, err := p.Comment(r, it, kind, text)
	return err
}

// fits reports whether Body cuts nothing. A text that is cut differs by its pointer from one that was fitted without any.
func (p *Poster) fits(it work.Item, kind, text string) bool {
	return p.Body(it, kind, text) == markdown.Fit(p.masker.Mask(text), markdown.Marker(kind, it.ID), "")
}

// Shown is a comment that puts a request before the readers of an issue.
type Shown struct {
	github.Comment
	Key   string // the request's
	Whole bool   // it shows the request, and does not only point to it
}

// Edited reports whether it may no longer read as factory wrote it.
func (s Shown) Edited() bool { return s.UpdatedAt.After(s.CreatedAt) }

// LastShown finds the newest comment with a step's request or the draft of the item's present attempt.
func (p *Poster) LastShown(ctx context.Context, it work.Item) (last Shown, found bool, err error) {
	comments, err := itemsComments(ctx, p.repo(it), it)
	for _, comment := range comments {
		// Of two copies, it is the first that stays.
		if key, whole := requestOf(it, comment.kind); key != "" && key != last.Key {
			last = Shown{Comment: comment.Comment, Key: key, Whole: whole}
		}
	}
	return last, last.Key != "", err
}

func requestOf(it work.Item, kind string) (key string, whole bool) {
	if kind == DraftKind(it.Attempt) {
		return work.DraftKey(it.Attempt), true
	}
	for _, prefix := range []string{showsRequest, pointsToRequest} {
		if key, is := strings.CutPrefix(kind, prefix); is {
			return key, prefix == showsRequest
		}
	}
	return "", false
}

// DocumentApproved renders the approval of a step's document that its issue shows already.
func DocumentApproved(documentURL string, by work.Agent, approver string) string {
	return markdown.Defuse("[What " + by.Title() + " wrote](" + documentURL + ") was approved by " + work.Line(approver) + ".")
}
