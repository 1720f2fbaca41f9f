package post

import (
	"context"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
)

// AskForReviews asks each reviewer in a step of its own, since GitHub refuses a whole request for one
// who cannot be asked. It never asks the author, and returns who was asked and who could not be.
func AskForReviews(r *flow.Run, repo *github.Client, number int, author string, reviewers []string) (asked, refused []string, err error) {
	seen := map[string]bool{strings.ToLower(author): true}
	for _, reviewer := range reviewers {
		key := strings.ToLower(reviewer)
		if seen[key] {
			continue
		}
		seen[key] = true
		accepted, err := Once(r, "ask-"+key, Write[bool]{
			Repo: repo, Idempotent: true,
			Look: func(ctx context.Context) (bool, bool, error) {
				pull, err := repo.Pull(ctx, number)
				return pull.Open, !pull.Open || requested(pull, reviewer), err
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
