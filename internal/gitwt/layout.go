package gitwt

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/dirs"
)

// layOut makes the files equal the layout's content, and the clone's branch point at its
// head. Ignored files and setup's products stay; every other edit and new file goes.
func (t *Tree) layOut(ctx context.Context, layout Layout) error {
	target, inEffect, err := t.withSetup(ctx, layout.Content)
	if err != nil {
		return err
	}
	// Files that are half of one commit and half of another must not open.
	if err := errors.Join(dirs.Remove(t.file(stateFile)), os.Chmod(t.Dir(), 0o755)); err != nil {
		return fileError("forget the old state", err)
	}
	if err := t.emptySubmodules(layout.Submodules); err != nil {
		return err
	}
	if err := t.readTree(ctx, target); err != nil {
		return err
	}
	t.state.Head, t.state.Content, t.state.Setup.InEffect = layout.Head, layout.Content, inEffect
	if err := t.fill(ctx, layout.Filling); err != nil {
		return err
	}
	if err := t.writeClone(ctx, layout.Clone, layout.Submodules); err != nil {
		return err
	}
	return errors.Join(t.mirror.keep(layout.Head), t.save())
}

func (t *Tree) readTree(ctx context.Context, target string) error {
	read := func() error {
		_, err := t.git(ctx, diskIndex, nil, "read-tree", "--reset", "-u", target)
		return err
	}
	if err := read(); err != nil || t.state.Content == "" {
		return err
	}
	// Git leaves a file as it is when only its attributes change, where a fresh clone has other line endings.
	changed, err := t.mirror.Changed(ctx, t.state.Content, target)
	if slices.ContainsFunc(changed, func(name string) bool { return path.Base(name) == ".gitattributes" }) {
		err = cmp.Or(fileError("forget the files", os.Remove(t.file(diskIndex))), read())
	}
	if err != nil {
		return err
	}
	return t.clean(ctx)
}

// clean deletes what is neither tracked, ignored nor a product of setup.
func (t *Tree) clean(ctx context.Context) error {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	var spared []byte
	for name := range t.state.Setup.Unstaged {
		spared = append(spared, "/"+escape.Replace(name)+"\n"...)
	}
	if err := replaceFile(t.file(sparedFile), spared); err != nil {
		return fileError("list setup's products", err)
	}
	c := t.command(diskIndex, nil, "clean", "--quiet", "-ffd")
	c.excludes = t.file(sparedFile)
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
			if err := dirs.Remove(t.path(name)); err != nil {
				return fileError("delete a leftover", err)
			}
		}
	}
}
