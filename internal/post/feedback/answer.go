package feedback

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

// Answer is factory's reply to a piece of feedback.
type Answer struct {
	To   Piece
	Text string // defused Markdown
}

// Reply is the steps that post answers: one in each thread, and one comment for all the rest.
func Reply(r *flow.Run, poster *post.Poster, it work.Item, answers []Answer) error {
	kind, sections := answerKind, []string{}
	for _, answer := range answers {
		if answer.To.ThreadID != 0 {
			if err := replyInThread(r, poster, it, answer); err != nil {
				return err
			}
			continue
		}
		kind += fmt.Sprintf("-%d", answer.To.ID)
		sections = append(sections, post.Blocks(fmt.Sprintf("On [%s](%s):", answer.To.name(), answer.To.URL), answer.Text))
	}
	if len(sections) == 0 {
		return nil
	}
	_, err := poster.Comment(r, it, kind, strings.Join(sections, "\n\n---\n\n"))
	return err
}

func (p Piece) name() string {
	switch {
	case p.Finding != "":
		return "the findings in factory's review"
	case p.Review:
		return "the review by `" + p.Author.Login + "`"
	}
	return "the comment by `" + p.Author.Login + "`"
}

// replyInThread lets pass a thread that was deleted meanwhile. Whatever else
// answers 404 leaves the piece unanswered, and so loses nothing.
func replyInThread(r *flow.Run, poster *post.Poster, it work.Item, answer Answer) error {
	_, err := poster.InThread(r, it, fmt.Sprintf("%s-%d", answerKind, answer.To.ID), answer.To.ThreadID, answer.Text)
	if failure, failed := errors.AsType[*flow.Failure](err); failed && strings.Contains(failure.Message, github.ErrNotFound.Error()) {
		r.Log.Warn("A thread is gone, and got no reply", "thread", answer.To.URL)
		return nil
	}
	return err
}

// AskForReviews is a step for each reviewer, since one whom GitHub refuses would
// fail them all. It never asks the author, and returns who was asked and who could not be.
func AskForReviews(r *flow.Run, repo *github.Client, number int, author string, reviewers []string) (asked, refused []string, err error) {
	seen := map[string]bool{strings.ToLower(author): true}
	for _, reviewer := range reviewers {
		key := strings.ToLower(reviewer)
		if seen[key] {
			continue
		}
		seen[key] = true
		accepted, err := post.Once(r, "ask-"+key, post.Write[bool]{
			Repo: repo, Idempotent: true,
			Look: func(ctx context.Context) (bool, bool, error) {
				pull, err := repo.Pull(ctx, number)
				return true, requested(pull, reviewer), err
			},
			Send: func(ctx context.Context) (bool, error) {
				err := repo.RequestReviewers(ctx, number, []string{reviewer})
				if github.Invalid(err) || github.Denied(err) {
					r.Log.Warn("A review could not be requested", "reviewer", reviewer, "error", err)
					return false, nil
				}
				return true, err
			},
		})
		switch {
		case err != nil:
			return nil, nil, err
		case accepted:
			asked = append(asked, reviewer)
		default:
			refused = append(refused, reviewer)
		}
	}
	return asked, refused, nil
}

func requested(pull github.Pull, reviewer string) bool {
	if _, slug, team := strings.Cut(reviewer, "/"); team {
		return slices.ContainsFunc(pull.RequestedTeams, func(other string) bool { return strings.EqualFold(other, slug) })
	}
	return slices.ContainsFunc(pull.RequestedReviewers, func(user github.User) bool { return strings.EqualFold(user.Login, reviewer) })
}
