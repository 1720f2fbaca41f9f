package gitwt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/dirs"
)

// Clone is what a tree's own .git says. The daemon only ever writes files there,
// since a sandbox can make it say anything.
type Clone struct {
	URL           string // of origin
	DefaultBranch string
	BaseBranch    string
	BaseSHA       string // where BaseBranch stands, here and at origin
	Branch        string // the one that is checked out
}

func (c Clone) check() error {
	return errors.Join(checkBranch(c.DefaultBranch), checkBranch(c.BaseBranch), checkBranch(c.Branch), checkSHAs(c.BaseSHA))
}

// KeepClone gives the tree a .git if it has none, as a tree that release 1 made has none. It changes no other file.
func (t *Tree) KeepClone(ctx context.Context, clone Clone) error {
	if t.kindOf(".git").IsDir() {
		return nil
	}
	return t.writeClone(ctx, clone, nil)
}

// writeClone makes the tree's .git show its head, with setup's products as uncommitted.
func (t *Tree) writeClone(ctx context.Context, clone Clone, submodules []Submodule) error {
	before := map[string]entry{}
	for _, c := range t.state.Setup.InEffect {
		before[c.Path] = c.Old
	}
	if err := t.draft(ctx, before); err != nil {
		return err
	}
	config := configSection("branch", clone.BaseBranch, "remote", "origin", "merge", "refs/heads/"+clone.BaseBranch)
	return t.writeGitDir(ctx, clone.URL, config, submodules, []gitFile{
		{"refs/remotes/origin/HEAD", "ref: " + branchRefs + clone.DefaultBranch},
		{branchRefs + clone.BaseBranch, clone.BaseSHA},
		{"refs/heads/" + clone.BaseBranch, clone.BaseSHA},
		{"refs/heads/" + clone.Branch, t.state.Head}, // last, so that it wins if one name is a directory of the other
		{"HEAD", "ref: refs/heads/" + clone.Branch},
	})
}

// gitFile is a file in a .git, without its final newline.
type gitFile struct{ name, content string }

// unfinishedFiles are what git leaves in a .git while an operation is under way.
var unfinishedFiles = []string{
	"index.lock", "HEAD.lock", "config.lock", "packed-refs.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD",
	"rebase-merge", "rebase-apply", "sequencer", "BISECT_LOG", "BISECT_START",
}

// writeGitDir writes the refs and the draft index. It leaves the settings, hooks and
// objects that are there, since setup may have put them there.
func (t *Tree) writeGitDir(ctx context.Context, origin, config string, submodules []Submodule, files []gitFile) error {
	refs, err := t.mirror.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)", branchRefs, tagRefs)
	if err != nil {
		return err
	}
	// Git would take each LFS file for an edit of its pointer.
	if large := t.largePaths(); len(large) > 0 {
		if _, err := t.git(ctx, draftIndex, joinRecords(large), "update-index", "--skip-worktree", "-z", "--stdin"); err != nil {
			return err
		}
	}
	files = append(files, gitFile{"objects/info/alternates", t.mirror.objects()})
	if !t.kindOf(".git/config").IsRegular() {
		files = append(files, gitFile{"config", t.cloneConfig(origin, submodules) + config})
	}
	write := func() error {
		errs := []error{t.place(".git/packed-refs", strings.NewReader(string(refs)), 0o644), t.placeIndex()}
		for _, file := range files {
			errs = append(errs, t.place(".git/"+file.name, strings.NewReader(file.content+"\n"), 0o644))
		}
		for _, dir := range []string{"hooks", "info", "refs/heads", "refs/tags"} {
			errs = append(errs, t.makeDir(".git/"+dir))
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
		for _, name := range unfinishedFiles {
			errs = append(errs, dirs.Remove(t.path(".git/"+name)))
		}
		return errors.Join(errs...)
	}
	if err = write(); errors.Is(err, os.ErrPermission) {
		dirs.Unlock(t.Dir())
		err = write()
	}
	return fileError("write the clone's .git", err)
}

func (t *Tree) cloneConfig(origin string, submodules []Submodule) string {
	config := configSection("core", "", "repositoryformatversion", "0")
	if len(t.state.Head) == sha256Length {
		config = configSection("core", "", "repositoryformatversion", "1") + configSection("extensions", "", "objectformat", "sha256")
	}
	config += configSection("core", "", "filemode", "true", "bare", "false", "logallrefupdates", "true") +
		configSection("core", "", "trustctime", "false") + // or git would read every file that WatchReads has touched
		configSection("remote", "origin", "url", origin, "fetch", "+refs/heads/*:"+branchRefs+"*") +
		configSection("user", "", "name", "factory", "email", "factory@localhost") // for commits that never leave the tree
	for _, sub := range submodules {
		config += configSection("submodule", sub.Name, "active", "true", "url", sub.URL)
	}
	return config
}

func configSection(section, name string, pairs ...string) string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ")
	text := "[" + section + "]\n"
	if name != "" {
		text = fmt.Sprintf("[%s \"%s\"]\n", section, quote.Replace(name))
	}
	for pair := range slices.Chunk(pairs, 2) {
		value := pair[1]
		if strings.ContainsAny(value, "\\\"#; \t\n") { // tools that read this file without git expect no needless quotes
			value = `"` + quote.Replace(value) + `"`
		}
		text += "\t" + pair[0] + " = " + value + "\n"
	}
	return text
}

// placeIndex copies the draft index into the clone. It keeps the index's time, since git
// reads again every file that is not older than its index.
func (t *Tree) placeIndex() error {
	index, err := os.Open(t.file(draftIndex))
	if err != nil {
		return err
	}
	defer index.Close()
	info, err := index.Stat()
	if err != nil {
		return err
	}
	if err := t.place(".git/index", index, 0o644); err != nil {
		return err
	}
	return os.Chtimes(t.path(".git/index"), info.ModTime(), info.ModTime())
}
