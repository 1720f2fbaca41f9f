package post

import (
	"context"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// ShownDraft finds the comment that shows the draft of an item's present attempt.
func (p *Poster) ShownDraft(ctx context.Context, it work.Item) (shown github.Comment, found bool, err error) {
	repo := p.hub.Repo(it.Repo.ID, it.Repo.Name)
	self, err := repo.Self(ctx)
	if err != nil {
		return shown, false, err
	}
	comments, err := repo.Comments(ctx, it.Number, it.TriggeredAt)
	for _, comment := range comments {
		if Is(it, DraftKind(it.Attempt), self, comment.Author, comment.CreatedAt, comment.Body) {
			return comment, true, nil
		}
	}
	return shown, false, err
}

// Approval renders the approval of a draft that its issue shows already.
func Approval(draftURL, approver, note string) string {
	blocks := []string{markdown.Defuse("[The draft requirements](" + draftURL + ") were approved by " + work.Line(approver) + ".")}
	if note != "" {
		blocks = append(blocks, "## Note from the approver", markdown.Defuse(note))
	}
	return Blocks(blocks...)
}
