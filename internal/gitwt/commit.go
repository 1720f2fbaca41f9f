package gitwt

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// CommitOptions says how to record a tree's files.
type CommitOptions struct {
	Parents     []string // the starting commit, and the merged one to conclude a merge
	Message     string
	Name, Email string       // of the author and committer
	SigningKey  secret.Value // an SSH private key without a passphrase; zero for no signature
	// IsLitter, if set, names the files that Tree.Commit leaves out unless a parent has them.
	IsLitter func(path string) bool
}

// Commit is the outcome of committing.
type Commit struct {
	SHA       string // the parent itself if Unchanged
	TreeID    string // the same for the same files
	Unchanged bool   // the files equal the only parent's, so no commit was made
}

// Commit records the files as `git add` would, without untouched products of setup, and
// makes the result the tree's head. A nested repository is recorded as a marker, which
// inspection reports as a fault.
func (t *Tree) Commit(ctx context.Context, opts CommitOptions) (Commit, error) {
	tree, err := t.writeTree(ctx)
	if err == nil && opts.IsLitter != nil {
		tree, err = t.mirror.withoutLitter(ctx, tree, opts)
	}
	if err != nil {
		return Commit{}, fmt.Errorf("read the changed files: %w", err)
	}
	made, err := t.mirror.Commit(ctx, tree, opts)
	if err != nil {
		return Commit{}, err
	}
	t.state.Head, t.state.Content = made.SHA, made.SHA
	return made, t.save()
}

// Commit records a tree that the mirror holds.
func (m *Mirror) Commit(ctx context.Context, tree string, opts CommitOptions) (Commit, error) {
	if len(opts.Parents) == 0 {
		return Commit{}, errors.New("commit: no parent given")
	}
	if err := errors.Join(checkSHAs(tree), checkSHAs(opts.Parents...)); err != nil {
		return Commit{}, err
	}
	before, err := trimmed(m.git(ctx, "rev-parse", opts.Parents[0]+"^{tree}"))
	if err != nil {
		return Commit{}, err
	}
	made := Commit{SHA: opts.Parents[0], TreeID: tree, Unchanged: tree == before && len(opts.Parents) == 1}
	if !made.Unchanged {
		if made.SHA, err = m.commitTree(ctx, tree, opts); err != nil {
			return Commit{}, err
		}
	}
	return made, m.keep(made.SHA)
}

// writeTree stores the files that belong in a commit and leaves them in the draft index.
func (t *Tree) writeTree(ctx context.Context) (string, error) {
	entries, nested, err := t.stage(ctx)
	if err != nil {
		return "", err
	}
	replaced := map[string]entry{}
	for _, c := range t.state.Setup.InEffect {
		if entries[c.Path] == c.New {
			replaced[c.Path] = c.Old
		}
	}
	for _, dir := range nested {
		replaced[dir] = nestedEntry(len(t.state.Head))
	}
	if err := t.draft(ctx, replaced); err != nil {
		return "", err
	}
	return trimmed(t.git(ctx, draftIndex, nil, "write-tree"))
}

func (m *Mirror) withoutLitter(ctx context.Context, tree string, opts CommitOptions) (string, error) {
	newTo, litter := map[string]int{}, map[string]entry{}
	for _, parent := range opts.Parents {
		changes, err := m.changes(ctx, parent, tree)
		if err != nil {
			return "", err
		}
		for _, c := range changes {
			if c.Old != (entry{}) || !opts.IsLitter(c.Path) {
				continue
			}
			if newTo[c.Path]++; newTo[c.Path] == len(opts.Parents) {
				litter[c.Path] = entry{}
			}
		}
	}
	if len(litter) == 0 {
		return tree, nil
	}
	return m.treeWith(ctx, tree, litter)
}

func (m *Mirror) commitTree(ctx context.Context, tree string, opts CommitOptions) (string, error) {
	c := command{
		args:  []string{"commit-tree", tree},
		stdin: []byte(strings.TrimSpace(strings.ReplaceAll(opts.Message, "\x00", "")) + "\n"),
		env: []string{
			"GIT_AUTHOR_NAME=" + opts.Name, "GIT_AUTHOR_EMAIL=" + opts.Email,
			"GIT_COMMITTER_NAME=" + opts.Name, "GIT_COMMITTER_EMAIL=" + opts.Email,
		},
	}
	for _, parent := range opts.Parents {
		c.args = append(c.args, "-p", parent)
	}
	sha, err := trimmed(m.run(ctx, c))
	if err != nil || opts.SigningKey.IsZero() {
		return sha, err
	}
	return m.sign(ctx, sha, opts.SigningKey)
}
