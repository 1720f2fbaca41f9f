package pipeline

import (
	"context"
	"fmt"

	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// alreadyOpened finds a pull request of the item that the database does not know
// of, because it was restored from an earlier backup. Work that is done twice
// makes another commit, which would otherwise get a second pull request.
// The outcome is zero if there is none.
func (s *Stages) alreadyOpened(it work.Item) func(context.Context) (work.Outcome, error) {
	return func(ctx context.Context) (work.Outcome, error) {
		repo := s.repo(it)
		pull, found, err := repo.PullByHead(ctx, it.Branch())
		if err != nil || !found {
			return work.Outcome{}, err
		}
		self, err := repo.Self(ctx)
		if err != nil || !post.Is(it, string(it.Kind), self, pull.Author, pull.CreatedAt, pull.Body) {
			return work.Outcome{}, err
		}
		return work.Outcome{
			To: work.PROpen, PRNumber: pull.Number, PRURL: pull.URL, Message: fmt.Sprintf("#%d was open already: %s", pull.Number, pull.Title),
		}, nil
	}
}
