package brief

import (
	"context"
	"slices"

	"github.com/atelier-works/factory/internal/prompt"
)

// addSteering adds what people have told the agents of some issues and pull requests, in any cycle.
func (r *Reader) addSteering(ctx context.Context, b *prompt.Brief, repoID int64, numbers []int) error {
	messages, err := r.db.SteeringOn(ctx, repoID, numbers)
	for _, m := range messages {
		b.Steered = m.ID
		quotesIt := func(s prompt.Saying) bool { return s.Act == prompt.Commented && s.ID == m.CommentID }
		if m.CommentID == 0 || !slices.ContainsFunc(b.Said, quotesIt) {
			b.Said = append(b.Said, prompt.Steer(m.Actor, m.Text, m.At, m.CommentID == 0))
		}
	}
	return err
}
