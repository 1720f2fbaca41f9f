package change

import (
	"cmp"
	"context"
	"time"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/workspace"
)

// commit records the tree as one commit on the parent, and inspects it.
func (l *loop[R]) commit(ctx context.Context, space *workspace.Space, p progress[R]) (progress[R], error) {
	// Something left in the tree, such as a FIFO, could make git wait for ever.
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	p, faults, err := l.record(ctx, p, func(opts gitwt.CommitOptions) (gitwt.Commit, error) { return space.Commit(ctx, opts) })
	return p.refusedFor(faults), err
}

func (p progress[R]) refusedFor(faults []string) progress[R] {
	if len(faults) > 0 {
		p.Faulty, p.Feedback = true, "The change was refused at inspection:\n"+bullets(faults)
	}
	return p
}

// recordTree is record for a tree that the mirror already holds.
func (l *loop[R]) recordTree(ctx context.Context, p progress[R], tree string) (_ progress[R], faults []string, err error) {
	return l.record(ctx, p, func(opts gitwt.CommitOptions) (gitwt.Commit, error) { return l.mirror().Commit(ctx, tree, opts) })
}

// record has a commit made on the parent, and inspects it. The result has no SHA if nothing differs.
func (l *loop[R]) record(ctx context.Context, p progress[R], commit func(gitwt.CommitOptions) (gitwt.Commit, error)) (_ progress[R], faults []string, err error) {
	it, cfg := l.job.Item, l.r.Config
	self, err := l.Spaces.Hub.Of(it.Repo).Self(ctx)
	if err != nil {
		return p, nil, err
	}
	parents := []string{l.job.parent()}
	if l.job.Merge != "" {
		parents = append(parents, l.job.Merge)
	}
	name, email := cmp.Or(cfg.Git.Name, self.Name, self.Login), cmp.Or(cfg.Git.Email, self.Email)
	made, err := commit(gitwt.CommitOptions{
		Parents: parents, Message: l.Masker.Mask(l.job.message(p.basics(), name, email)), Name: name, Email: email, SigningKey: l.SigningKey,
	})
	p.SHA = ""
	if err != nil || made.Unchanged {
		return p, nil, err
	}
	p.SHA, p.Tree, p.Merge = made.SHA, made.TreeID, l.job.Merge
	return l.inspect(ctx, p)
}
