// Package review holds the decisions of a review: what is read and in which
// parts, where a finding can be shown, and whether it was made before.
package review

import (
	"context"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/inspect"
)

// Scope says which commits a review compares.
type Scope struct {
	Base string `json:"base"` // the merge base
	Head string `json:"head"`
	// Since is the head of the last review, if only what came after it is read.
	Since string `json:"since"`
	// Owed are the files that the last review left unread. They are read whole.
	Owed []string `json:"owed"`
}

// Narrow limits the scope to what the last review did not see. It stays whole if
// that is nothing, or cannot be told from others' work: after a force-push, a
// merge of the base or a change of it.
func (s Scope) Narrow(ctx context.Context, mirror *gitwt.Mirror, last Scope, unread []string) (Scope, error) {
	if last.Base != s.Base || last.Head == s.Head && len(unread) == 0 {
		return s, nil
	}
	if has, err := mirror.Has(ctx, last.Head); err != nil || !has {
		return s, err
	}
	follows, err := mirror.IsAncestor(ctx, last.Head, s.Head)
	if follows {
		s.Since, s.Owed = last.Head, unread
	}
	return s, err
}

// Change is the diff of a scope. The same scope always gives the same Change.
type Change struct {
	whole []gitwt.FileDiff // as GitHub shows the pull request
	fresh []gitwt.FileDiff // what this review is to read
}

// Load computes the diff of a scope.
func Load(ctx context.Context, mirror *gitwt.Mirror, scope Scope) (*Change, error) {
	whole, err := mirror.Diff(ctx, scope.Base, scope.Head)
	if err != nil {
		return nil, err
	}
	change := &Change{whole: whole, fresh: whole}
	if scope.Since == "" {
		return change, nil
	}
	recent, err := mirror.Diff(ctx, scope.Since, scope.Head)
	if err != nil {
		return nil, err
	}
	owed := func(file gitwt.FileDiff) bool {
		return slices.Contains(scope.Owed, strings.ToValidUTF8(file.Path, "\uFFFD"))
	}
	change.fresh = slices.DeleteFunc(recent, owed)
	for i, file := range change.fresh {
		// Only the base may say that a file is generated, not an earlier commit of the same author.
		change.fresh[i].Generated = change.file(file.Path).Generated
	}
	for _, file := range whole {
		if owed(file) {
			change.fresh = append(change.fresh, file)
		}
	}
	return change, nil
}

// file returns the pull request's change to a path, which is empty if there is none.
func (c *Change) file(path string) gitwt.FileDiff {
	if at := slices.IndexFunc(c.whole, func(file gitwt.FileDiff) bool { return file.Path == path }); at >= 0 {
		return c.whole[at]
	}
	return gitwt.FileDiff{}
}

// Weakenings lists where the pull request deletes or skips a test, or silences a linter.
func (c *Change) Weakenings() (places []string) {
	for _, finding := range inspect.Weakenings(c.whole) {
		places = append(places, finding.String())
	}
	return places
}
