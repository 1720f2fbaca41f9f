package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// alreadyOpened finds a pull request of the item that the database does not know
// of, because it was restored from an earlier backup. Work that is done twice
// makes another commit, which would otherwise get a second pull request.
// The outcome is zero if there is none.
func (s *Stages) alreadyOpened(it work.Item, branch post.Branch) func(context.Context) (work.Outcome, error) {
	return func(ctx context.Context) (work.Outcome, error) {
		for _, name := range append(branch.Taken, branch.Name) {
			if opened, err := s.openedFrom(ctx, it, name); err != nil || opened.To != "" {
				return opened, err
			}
		}
		return work.Outcome{}, nil
	}
}

func (s *Stages) openedFrom(ctx context.Context, it work.Item, branch string) (work.Outcome, error) {
	repo := s.repo(it)
	pull, found, err := repo.PullByHead(ctx, branch)
	if err != nil || !found {
		return work.Outcome{}, err
	}
	self, err := repo.Self(ctx)
	if err != nil || !post.IsItemsPost(it, string(it.Kind), self, pull.Author, pull.CreatedAt, pull.Body) {
		return work.Outcome{}, err
	}
	return work.Outcome{
		To: work.PROpen, PRNumber: pull.Number, PRURL: pull.URL, Message: fmt.Sprintf("#%d was open already: %s", pull.Number, pull.Title),
	}, nil
}

// description is the first description of the item's pull request.
func (t *turn) description(a assignment, made change.Made[implementReply]) work.Description {
	lead := *cmp.Or(made.Lead, &made.Reply)
	description := work.Description{Issue: t.it.Number, Title: change.Subject(lead.CommitSubject, t.it, t.it.Number)}
	description.Steps = t.stepNotes(made.Work)
	if len(description.Steps) > 0 {
		description.Workflow = t.course.Name
	}
	if lead.Summary == "" && lead.Outcome == "" {
		lead.Summary = "The commands that are listed below made this change."
	}
	description.SetCriteria(a.Draft.AcceptanceCriteria, nil)
	first := descriptionUpdate{Summary: post.WithinTemplate(a.Template, work.Shorten(lead.Summary, 30000)), Evidence: lead.Evidence, Verdict: made.Verdict}
	if a.from.Amendable() || made.Steered {
		first.Criteria = made.Reply.AmendedCriteria
		if len(first.Criteria) == 0 {
			first.Criteria = lead.AmendedCriteria
		}
	}
	first.apply(&description)
	return description
}

// pullTemplate looks where GitHub does, and returns what a reader of the template sees.
func pullTemplate(ctx context.Context, mirror *gitwt.Mirror, sha string) (string, error) {
	for _, dir := range []string{".github", "", "docs"} {
		entries, err := mirror.ReadDir(ctx, sha, dir)
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			name := strings.ToLower(path.Base(entry.Path))
			if entry.IsDir || strings.TrimSuffix(name, path.Ext(name)) != "pull_request_template" {
				continue
			}
			content, err := mirror.ReadFile(ctx, sha, entry.Path, 20000)
			if errors.Is(err, gitwt.ErrTooLarge) || errors.Is(err, gitwt.ErrNoFile) {
				continue
			}
			return strings.TrimSpace(prompt.Clean(string(content))), err
		}
	}
	return "", nil
}
