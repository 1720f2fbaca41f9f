package gitwt

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// reset returns the tree to a commit. Ignored files and setup's products stay;
// every other edit and new file goes.
func (t *Tree) reset(ctx context.Context, sha string) error {
	if has, err := t.mirror.Has(ctx, sha); err != nil {
		return err
	} else if !has {
		return fmt.Errorf("reset to %s: %w", sha, ErrNoCommit)
	}
	if err := t.layOut(ctx, sha, sha); err != nil {
		return fmt.Errorf("reset to %s: %w", sha, err)
	}
	return t.mirror.keep(sha)
}

// layOut makes the files equal content, a commit or tree, and the branch point at head.
func (t *Tree) layOut(ctx context.Context, head, content string) error {
	target, inEffect, err := t.withSetup(ctx, content)
	if err != nil {
		return err
	}
	// Files that are half of one commit and half of another must not open.
	if err := removeAll(t.file(stateFile)); err != nil {
		return fileError("forget the old state", err)
	}
	if _, err := t.git(ctx, diskIndex, nil, "read-tree", "--reset", "-u", target); err != nil {
		return err
	}
	if err := t.clean(ctx); err != nil {
		return err
	}
	t.state.Head, t.state.Content, t.state.Setup.InEffect = head, content, inEffect
	return t.publishWithoutSetup(ctx)
}

// clean deletes what is neither tracked, ignored nor a product of setup.
func (t *Tree) clean(ctx context.Context) error {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	var spared []byte
	for name := range t.state.Setup.Unstaged {
		spared = append(spared, "/"+escape.Replace(name)+"\n"...)
	}
	if err := replaceFile(t.file("spared"), spared); err != nil {
		return fileError("list setup's products", err)
	}
	c := t.command(diskIndex, nil, "clean", "--quiet", "-ffd")
	c.excludes = t.file("spared")
	if _, err := t.run(ctx, c); err != nil {
		return err
	}
	// That spares new files in setup's directories, and those that a .gitignore
	// hid until it was itself deleted.
	for {
		out, err := t.git(ctx, diskIndex, nil, "ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			return err
		}
		left := slices.DeleteFunc(records(out), t.leftBySetup)
		if len(left) == 0 {
			return nil
		}
		for _, name := range left {
			if err := removeAll(filepath.Join(t.Dir(), name)); err != nil {
				return fileError("delete a leftover", err)
			}
		}
	}
}
