package pipeline

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

const issueTalkBytes = 60000

// brief is all that a stage reads before Claude starts.
type brief struct {
	Source   workspace.Source `json:"source"`
	Comments []comment        `json:"comments"`
	Omitted  int              `json:"omitted"`

	images []image
}

// readBrief is the steps "brief" and "image-N".
func (s *Stages) readBrief(r *flow.Run, it work.Item) (brief, error) {
	if err := s.stillOpen(r, it); err != nil {
		return brief{}, err
	}
	b, err := flow.Step(r, "brief", func(ctx context.Context) (b brief, err error) {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) {
			b.Source, err = s.Spaces.Source(ctx, r.Config, it.Repo)
			return err
		})
		group.Go(func() error {
			comments, err := s.trustedComments(ctx, r, it)
			b.Comments, b.Omitted = newest(comments, issueTalkBytes)
			return err
		})
		err = group.Wait()
		return b, err
	})
	if err != nil {
		return b, err
	}
	texts := []string{it.Snapshot.Body}
	for _, c := range b.Comments {
		texts = append(texts, c.Body)
	}
	b.images, err = s.fetchImages(r, it, texts)
	return b, err
}

// trustedComments returns the comments that Claude may see, oldest first.
func (s *Stages) trustedComments(ctx context.Context, r *flow.Run, it work.Item) (kept []comment, err error) {
	repo := s.repo(it)
	self, err := repo.Self(ctx)
	if err != nil {
		return nil, err
	}
	all, err := repo.Comments(ctx, it.Number, time.Time{})
	if err != nil {
		return nil, err
	}
	checker := access.In(repo, r.Config)
	for _, c := range all {
		if post.Ours(self, c.Author, c.Body) {
			continue
		}
		trusted := vouchedFor(it, c)
		if !trusted {
			if trusted, err = checker.Authorised(ctx, c.Author); err != nil {
				return nil, err
			}
		}
		if trusted {
			kept = append(kept, comment{Author: c.Author.Login, Body: c.Body})
		}
	}
	return kept, nil
}

// vouchedFor reports whether a comment is the author's, and read the same when
// the label was added. Times are whole seconds, so a tie is too late.
func vouchedFor(it work.Item, c github.Comment) bool {
	return !c.Author.IsZero() && c.Author.Login == it.Snapshot.Author && c.UpdatedAt.Before(it.TriggeredAt)
}

// plan is the workspace in which a stage works on the base branch.
func (b brief) plan(it work.Item) workspace.Plan {
	plan := workspace.Plan{Item: it, Source: b.Source, Branch: it.Branch(), Base: b.Source.BaseSHA}
	for _, picture := range b.images {
		if picture.Name != "" {
			plan.Images = append(plan.Images, picture.Name)
		}
	}
	return plan
}

// issue is the item's text as a prompt tells it.
func (b brief) issue(it work.Item, space *workspace.Space) prompt.Issue {
	issue := prompt.Issue{Title: prompt.Text(it.Snapshot.Title), Body: prompt.Text(it.Snapshot.Body), Comments: spoken(b.Comments), Omitted: b.Omitted}
	for _, picture := range b.images {
		if picture.Name == "" {
			issue.Unread = append(issue.Unread, prompt.Text(picture.URL))
		} else {
			issue.Images = append(issue.Images, prompt.Image{URL: prompt.Text(picture.URL), Path: space.ImagePath(picture.Name)})
		}
	}
	return issue
}
