package post

import (
	"context"
	"slices"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// maxInline keeps a review small enough for GitHub to take in one request.
const maxInline = 60

// Review is a step that posts the item's review.
func (p *Poster) Review(r *flow.Run, it work.Item, review Review) (Link, error) {
	repo := p.repo(it)
	return Once(r, "post-review", Write[Link]{
		Repo: repo, Still: whileAtWork(repo, it),
		Look: func(ctx context.Context) (Link, bool, error) { return findReview(ctx, repo, it) },
		Send: func(ctx context.Context) (Link, error) {
			request := p.NewReview(it, review, true)
			posted, err := repo.CreateReview(ctx, it.Number, request)
			// GitHub's diff can differ from ours, and it does not say which anchor it refuses.
			if github.Invalid(err) && len(request.Comments) > 0 {
				r.Log.Warn("GitHub refused the inline findings, so they go in the review's body", "error", err)
				posted, err = repo.CreateReview(ctx, it.Number, p.NewReview(it, review, false))
			}
			return Link{ID: posted.ID, URL: posted.URL}, err
		},
	})
}

// NewReview lays a review out for GitHub. With inline, anchored findings start
// threads; all others are in the body.
func (p *Poster) NewReview(it work.Item, review Review, inline bool) github.NewReview {
	request := github.NewReview{CommitSHA: review.Head}
	pointer := pointerToWhole(it)
	var listed []Finding
	for i, finding := range review.Findings {
		if !inline || !finding.Anchored || len(request.Comments) == maxInline {
			listed = append(listed, finding)
			continue
		}
		text := fitted(func(share int) string {
			text, cut := finding.text(share, true)
			if cut {
				text = Blocks(text, pointer)
			}
			return Blocks("**"+finding.label()+"**", text)
		})
		request.Comments = append(request.Comments, github.InlineComment{
			Path: finding.Path, StartLine: finding.Line, Line: finding.EndLine,
			Body: p.Body(it, findingMark(finding.Severity, i), text),
		})
	}
	kind := reviewKind
	if len(listed) > 0 {
		kind += "-" + string(listed[0].Severity)
	}
	request.Body = p.Body(it, kind, fitted(func(share int) string { return review.body(listed, share, pointer) }))
	return request
}

// findReview returns the item's first review. GitHub cannot delete a later copy, only its threads.
func findReview(ctx context.Context, repo *github.Client, it work.Item) (Link, bool, error) {
	self, err := repo.Self(ctx)
	if err != nil {
		return Link{}, false, err
	}
	reviews, err := repo.Reviews(ctx, it.Number)
	reviews = slices.DeleteFunc(reviews, func(review github.Review) bool {
		kind, _, _ := markdown.ParseMarker(review.Body)
		return !IsReview(self, review.Author, review.Body) || !IsItemsPost(it, kind, self, review.Author, review.SubmittedAt, review.Body)
	})
	if err != nil || len(reviews) == 0 {
		return Link{}, false, err
	}
	if len(reviews) > 1 {
		err = deleteThreads(ctx, repo, it, reviews[1:])
	}
	return Link{ID: reviews[0].ID, URL: reviews[0].URL}, err == nil, err
}

func deleteThreads(ctx context.Context, repo *github.Client, it work.Item, copies []github.Review) error {
	threads, err := repo.Threads(ctx, it.Number)
	if err != nil {
		return err
	}
	for _, thread := range threads {
		first := thread.Comments[0]
		if slices.ContainsFunc(copies, func(review github.Review) bool { return review.ID == first.ReviewID }) {
			if err := repo.DeleteReviewComment(ctx, first.ID); err != nil && !github.Denied(err) {
				return err
			}
		}
	}
	return nil
}

// FindingThread returns the thread that a posted review started for the finding at an index, if it did.
func FindingThread(threads []github.Thread, review Link, index int, severity work.Severity) (github.Thread, bool) {
	for _, thread := range threads {
		first := thread.Comments[0]
		if kind, _, _ := markdown.ParseMarker(first.Body); first.ReviewID == review.ID && kind == findingMark(severity, index) {
			return thread, true
		}
	}
	return github.Thread{}, false
}
