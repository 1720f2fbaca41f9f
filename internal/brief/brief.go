// Package brief gathers what people have said about a piece of work, on GitHub
// and in factory, into the one value that every stage is given. It alone decides
// whose words an agent may read.
package brief

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// Reader reads one repository at one moment, so it should not outlive the step that made it.
type Reader struct {
	db      *db.DB
	repo    *github.Client
	checker *access.Checker
	cfg     *config.Config
}

// In returns a Reader for a repository.
func In(database *db.DB, repo *github.Client, cfg *config.Config) *Reader {
	return &Reader{db: database, repo: repo, checker: access.In(repo, cfg), cfg: cfg}
}

// Gather returns an item's brief, and the conversation on its own pull request if it is about one.
func (r *Reader) Gather(ctx context.Context, it work.Item) (b prompt.Brief, onPull Conversation, err error) {
	b = prompt.Brief{Repo: prompt.Text(it.Repo.Name), Retries: it.Retries}
	issue, numbers := it, []int{it.Number}
	if it.Kind != work.Issue {
		row, err := r.db.IssueBehindPull(ctx, it.Repo.ID, it.Number)
		if err != nil && !db.Missing(err) {
			return b, onPull, err
		}
		issue = row.Work()
		if b.Pull, err = r.topic(ctx, it); err != nil {
			return b, onPull, err
		}
		if issue.ID != 0 {
			b.Pull.Role = prompt.Factory
		}
		if onPull, err = r.Pull(ctx, it.Number); err != nil {
			return b, onPull, err
		}
		b.Said = onPull.sayings()
	}
	if issue.ID != 0 {
		earlier, err := r.addIssue(ctx, &b, issue, it)
		if err != nil {
			return b, onPull, err
		}
		numbers = append(append(numbers, issue.Number), earlier...)
	}
	decided, err := r.saidInFactory(ctx, it.Repo.ID, numbers)
	if err != nil {
		return b, onPull, err
	}
	b.Said = append(b.Said, decided...)
	if err := r.addSteering(ctx, &b, it.Repo.ID, numbers); err != nil {
		return b, onPull, err
	}
	slices.SortStableFunc(b.Said, func(a, b prompt.Saying) int { return a.At.Compare(b.At) })
	fit(&b, saidBytes)
	linking := b
	if access.UpdatesDependencies(r.cfg, github.User{Login: string(b.Pull.Author), Bot: true}) {
		linking.Pull.Body = "" // the numbers in release notes are another project's
	}
	b.Links, err = r.links(ctx, linking, cmp.Or(issue.TriggeredAt, it.TriggeredAt), numbers)
	return b, onPull, err
}

// addIssue adds the issue, what was approved for it, and the talk on it and on the pull
// requests of its earlier cycles, whose numbers it returns.
func (r *Reader) addIssue(ctx context.Context, b *prompt.Brief, issue, it work.Item) (pulls []int, err error) {
	if b.Issue, err = r.topic(ctx, issue); err != nil {
		return nil, err
	}
	if it.Status != work.Picked && it.Status != work.Drafting {
		if err := r.addApproved(ctx, b, issue); err != nil {
			return nil, err
		}
	}
	if err := r.addSteps(ctx, b, issue); err != nil {
		return nil, err
	}
	said, err := r.onIssue(ctx, issue)
	if err != nil && !vanished(err) {
		return nil, err
	}
	b.Said = append(b.Said, said...)
	if pulls, err = r.db.EarlierPulls(ctx, issue.Repo.ID, issue.Number, issue.ID); err != nil {
		return nil, err
	}
	for _, number := range pulls {
		talk, err := r.Pull(ctx, number)
		if err != nil && !vanished(err) {
			return nil, err
		}
		b.Said = append(b.Said, talk.sayings()...)
	}
	return pulls, nil
}

// vanished reports whether an issue was deleted or moved, which must not stop the work on its pull request.
func vanished(err error) bool {
	return errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrGone)
}

// texts lists what may link or attach something.
func texts(b prompt.Brief) []prompt.Text {
	all := []prompt.Text{b.Issue.Body, b.Pull.Body}
	for _, saying := range b.Said {
		if saying.Role != prompt.Factory {
			all = append(all, saying.Body)
		}
	}
	return all
}
