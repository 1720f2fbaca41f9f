package post

import (
	"cmp"
	"context"
	"strings"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// Proposal is a step that files an approved issue, with the approver's note.
func (p *Poster) Proposal(r *flow.Run, it work.Item, kind string, proposal work.Proposal, by work.Agent, note string) (Link, error) {
	repo := p.hub.Repo(proposal.Repo.ID, proposal.Repo.Name)
	origin := "_Proposed by " + by.Title() + " and approved by a person._"
	if proposal.Origin != "" {
		origin = "_Proposed by " + by.Title() + " in " + proposal.Origin + " and approved by a person._"
	}
	issue := github.NewIssue{
		Title: cmp.Or(p.masker.Mask(markdown.DefuseTitle(proposal.Title, 0)), "Follow-up"),
		Body:  p.Body(it, kind, Blocks(markdown.Defuse(proposal.Body), binding(note), origin)),
	}
	return Once(r, "file-issue", Write[Link]{
		Repo: repo,
		Look: func(ctx context.Context) (Link, bool, error) {
			found, filed, err := findIssue(ctx, repo, it, kind)
			return Link{Number: found.Number, URL: found.URL}, filed, err
		},
		Send: func(ctx context.Context) (Link, error) {
			filed, err := repo.CreateIssue(ctx, issue)
			return Link{Number: filed.Number, URL: filed.URL}, err
		},
	})
}

// binding renders an approver's note for a new issue.
func binding(note string) string {
	if note = strings.TrimSpace(note); note == "" {
		return ""
	}
	if markdown.Defuse(note) != note { // whoever works on the issue has to read it as it was typed
		note = markdown.Code(note, "")
	}
	return Blocks("## Note from the approver, which wins where they differ", note)
}

// findIssue finds the issue of a kind that was filed for an item.
func findIssue(ctx context.Context, repo *github.Client, it work.Item, kind string) (github.Issue, bool, error) {
	self, err := repo.Self(ctx)
	if err != nil {
		return github.Issue{}, false, err
	}
	filed, err := repo.OwnIssues(ctx, it.TriggeredAt)
	for _, found := range filed {
		if IsItemsPost(it, kind, self, found.Author, found.CreatedAt, found.Body) {
			return found, true, nil
		}
	}
	return github.Issue{}, false, err
}
