package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/brief"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

const (
	// blockerInterval is for the blockers whose closing no poll shows, and for those that are removed.
	blockerInterval = 5 * time.Minute
	// maxBlockerReads bounds the issues that one look reads, and those that it follows in search of a circle.
	maxBlockerReads = 50
)

// awaitBlockers is a step that waits while an issue is blocked by an open one. It reports whether there was a wait.
func (s *Stages) awaitBlockers(r *flow.Run, it work.Item) (bool, error) {
	return flow.StepAndSave(r, "blockers", func(ctx context.Context) (bool, error) {
		row, err := s.DB.GetBlockage(ctx, it.ID)
		if err != nil && !db.Missing(err) || row.Overruled {
			return false, err
		}
		body := it.Snapshot.Body
		// An edit is how people remove a blocker or correct one. The run that follows a wait has to see it too.
		if row.Blockage != nil || len(prompt.Blockers(prompt.Text(body))) > 0 {
			if body, err = s.reader(r, it).Body(ctx, it); err != nil {
				return false, err
			}
		}
		search := blockerSearch{Stages: s, cfg: r.Config, repos: map[string]*github.Client{strings.ToLower(it.Repo.Name): s.repo(it)}, home: it.Repo.Name}
		now, err := search.blockage(ctx, github.Related{IssueRef: work.IssueRef{Repo: it.Repo.Name, Number: it.Number}, Body: body})
		if err != nil || !now.Holds() {
			return row.Blockage != nil, err
		}
		if before := *cmp.Or(row.Blockage, &work.Blockage{}); !before.Equal(now) {
			err = r.Tx(ctx, func(tx *db.Tx) error { return s.Items.Block(ctx, tx, it, before, now) })
		}
		return false, cmp.Or[error](err, &flow.Wait{For: blockerInterval, Topic: item.BlockerClosed, Reason: now.Awaited()})
	}, func(ctx context.Context, tx *db.Tx, waited bool) error {
		if !waited {
			return nil
		}
		return tx.DropBlockage(ctx, it.ID)
	})
}

// blockerSearch is one reading of an issue's dependencies.
type blockerSearch struct {
	*Stages
	cfg   *config.Config
	home  string
	repos map[string]*github.Client // by name in lower case; nil for one that factory cannot see
	reads int
	seen  []work.IssueRef // by the search for a circle
}

var errUnread = errors.New("the issue is out of factory's reach")

func (b *blockerSearch) blockage(ctx context.Context, issue github.Related) (found work.Blockage, err error) {
	open, unread, err := b.blockersOf(ctx, issue)
	if err != nil {
		return found, err
	}
	for _, blocker := range open {
		found.Open = append(found.Open, blocker.IssueRef)
	}
	found.Unread = unread
	found.Circle, err = b.circle(ctx, []work.IssueRef{issue.IssueRef}, open)
	return found, err
}

// circle follows the open blockers of the last issue of a path, until one is the first.
func (b *blockerSearch) circle(ctx context.Context, path []work.IssueRef, blockers []github.Related) ([]work.IssueRef, error) {
	for _, blocker := range blockers {
		longer := append(slices.Clone(path), blocker.IssueRef)
		if blocker.Is(path[0]) {
			return longer, nil
		}
		if slices.ContainsFunc(b.seen, blocker.Is) || len(b.seen) == maxBlockerReads {
			continue
		}
		b.seen = append(b.seen, blocker.IssueRef)
		blocker, err := b.asItsItemReads(ctx, blocker)
		if err != nil {
			return nil, err
		}
		next, _, err := b.blockersOf(ctx, blocker)
		if err != nil {
			return nil, err
		}
		if circle, err := b.circle(ctx, longer, next); err != nil || circle != nil {
			return circle, err
		}
	}
	return nil, nil
}

// asItsItemReads gives a blocker the text that its own waiting item goes by, which an outsider's edit does not change.
func (b *blockerSearch) asItsItemReads(ctx context.Context, blocker github.Related) (github.Related, error) {
	repo, err := b.client(ctx, blocker.Repo)
	if errors.Is(err, errUnread) {
		return blocker, nil
	} else if err != nil {
		return blocker, err
	}
	switch row, err := b.DB.LatestItem(ctx, repo.ID(), blocker.Number, work.Issue); {
	case db.Missing(err):
	case err != nil:
		return blocker, err
	case row.Status == work.Picked && row.Work().Snapshot.Body != blocker.Body:
		blocker.Body, err = brief.In(b.DB, repo, b.cfg).Body(ctx, row.Work())
		return blocker, err
	}
	return blocker, nil
}

// blockersOf joins what GitHub says blocks an issue with what its text says.
func (b *blockerSearch) blockersOf(ctx context.Context, issue github.Related) (open []github.Related, unread []work.IssueRef, err error) {
	var all []github.Related
	repo, err := b.client(ctx, issue.Repo)
	if err == nil {
		all, err = repo.BlockedBy(ctx, issue.Number)
	}
	if err != nil && !errors.Is(err, errUnread) && !github.Denied(err) { // an older server has no such list
		return nil, nil, err
	}
	for _, ref := range b.named(issue) {
		if slices.ContainsFunc(all, func(known github.Related) bool { return known.Is(ref) }) || slices.ContainsFunc(unread, ref.Is) {
			continue
		}
		switch blocker, err := b.read(ctx, ref); {
		case errors.Is(err, errUnread):
			unread = append(unread, ref)
		case err != nil:
			return nil, nil, err
		default:
			all = append(all, blocker)
		}
	}
	return slices.DeleteFunc(all, func(blocker github.Related) bool { return !blocker.Open }), unread, nil
}

func (b *blockerSearch) named(issue github.Related) (refs []work.IssueRef) {
	for _, ref := range prompt.Blockers(prompt.Text(issue.Body)) {
		number, _ := strconv.Atoi(ref.Number) // it has at most nine digits
		if number > 0 && (ref.Host == "" || b.repos[strings.ToLower(b.home)].IsHost(ref.Host)) {
			refs = append(refs, work.IssueRef{Repo: cmp.Or(ref.Repo, issue.Repo), Number: number})
		}
	}
	return refs
}

// read treats a deleted issue as closed. "Not found" counts as deleted only in the item's
// own repository: elsewhere it may mean that factory has no access.
func (b *blockerSearch) read(ctx context.Context, ref work.IssueRef) (github.Related, error) {
	blocker := github.Related{IssueRef: ref}
	b.reads++
	if b.reads > maxBlockerReads {
		return blocker, errUnread
	}
	repo, err := b.client(ctx, ref.Repo)
	if err != nil {
		return blocker, err
	}
	issue, err := repo.Issue(ctx, ref.Number)
	switch {
	case errors.Is(err, github.ErrGone), errors.Is(err, github.ErrNotFound) && strings.EqualFold(ref.Repo, b.home):
		return blocker, nil
	case github.Denied(err):
		return blocker, errUnread
	}
	blocker.Repo, blocker.Open, blocker.Body = repo.FullName(), issue.Open, issue.Body
	return blocker, err
}

func (b *blockerSearch) client(ctx context.Context, name string) (*github.Client, error) {
	key := strings.ToLower(name)
	if _, known := b.repos[key]; !known {
		switch found, err := b.Hub.Lookup(ctx, name); {
		case github.Denied(err), errors.Is(err, github.ErrNoToken):
			b.repos[key] = nil
		case err != nil:
			return nil, err
		default:
			b.repos[key] = b.Hub.Repo(found.ID, found.FullName)
		}
	}
	if b.repos[key] == nil {
		return nil, errUnread
	}
	return b.repos[key], nil
}
