package post

import (
	"context"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// ShownDraft finds the comment that shows the draft of an item's present attempt.
func (p *Poster) ShownDraft(ctx context.Context, it work.Item) (shown github.Comment, found bool, err error) {
	comments, err := itemsComments(ctx, p.repo(it), it)
	for _, comment := range comments {
		if comment.kind == DraftKind(it.Attempt) {
			return comment.Comment, true, nil
		}
	}
	return shown, false, err
}

// Approval renders the approval of a draft that its issue shows already.
func Approval(draftURL, approver, note string) string {
	return WithNote(markdown.Defuse("[The draft requirements]("+draftURL+") were approved by "+work.Line(approver)+"."), note)
}
