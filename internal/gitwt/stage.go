package gitwt

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// survey is how the files on disk differ from the tree's index.
type survey struct {
	entries map[string]entry // the index
	changed []string         // new or modified files and symlinks
	gone    map[string]entry // paths to drop, as zero entries
	nested  []string         // untracked repositories
}

// stage brings the index up to date with the disk. It returns the entries that
// the index then holds, and the nested repositories, which it leaves out.
//
// "git add" will not do: it runs git inside submodules, under their own
// configuration, and gives up at a repository without commits.
func (t *Tree) stage(ctx context.Context) (entries map[string]entry, nested []string, err error) {
	found, err := t.survey(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(found.gone) > 0 {
		if err := t.setEntries(ctx, diskIndex, found.gone); err != nil {
			return nil, nil, err
		}
		return t.stage(ctx) // a dropped entry may have hidden what is in its place
	}
	if len(found.changed) == 0 {
		return found.entries, found.nested, nil
	}
	if err := t.add(ctx, diskIndex, found.changed); err != nil {
		return nil, nil, err
	}
	staged, err := t.survey(ctx)
	return staged.entries, found.nested, err
}

func (t *Tree) survey(ctx context.Context) (survey, error) {
	found := survey{entries: map[string]entry{}, gone: map[string]entry{}}
	out, err := t.git(ctx, diskIndex, nil, "ls-files", "-z", "-t", "--stage", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return found, err
	}
	for _, record := range records(out) {
		tag, rest, _ := strings.Cut(record, " ")
		if tag == "?" {
			if t.leftBySetup(rest) {
				continue
			}
			if dir, isRepository := strings.CutSuffix(rest, "/"); isRepository {
				found.nested = append(found.nested, dir)
			} else {
				found.changed = append(found.changed, rest)
			}
			continue
		}
		about, name, _ := strings.Cut(rest, "\t")
		field := strings.Fields(about)
		indexed := entry{Mode: field[0], ID: field[1]}
		found.entries[name] = indexed
		if indexed.isNested() {
			found.gone[name] = entry{}
		} else if tag == "C" {
			switch kind := t.kindOf(name); {
			case kind.IsRegular() && t.isAsStored(name, indexed):
			case kind.IsRegular(), kind == fs.ModeSymlink:
				found.changed = append(found.changed, name)
			case !kind.IsDir() || indexed.Mode != modeGitlink: // a submodule stays at its commit
				found.gone[name] = entry{}
			}
		}
	}
	return found, nil
}

// isAsStored reports whether a file that git calls modified is not: an LFS file as it was fetched,
// or one that was committed with other line endings than its attributes ask for.
func (t *Tree) isAsStored(name string, indexed entry) bool {
	file, err := os.Open(t.path(name))
	if err != nil {
		return false // git reports what cannot be read
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || indexed.Mode != t.modeOf(name) {
		return false
	}
	if t.state.Large[name].Blob == indexed.ID {
		return t.isAsFetched(name)
	}
	id := sha1.New()
	if len(indexed.ID) == sha256Length {
		id = sha256.New()
	}
	fmt.Fprintf(id, "blob %d\x00", info.Size())
	_, err = io.Copy(id, file)
	return err == nil && hex.EncodeToString(id.Sum(nil)) == indexed.ID
}

// setEntries writes entries into an index, where a zero entry removes its path.
func (t *Tree) setEntries(ctx context.Context, index string, entries map[string]entry) error {
	if len(entries) == 0 {
		return nil
	}
	var lines []string
	for name, e := range entries {
		if e == (entry{}) {
			e = entry{Mode: modeAbsent, ID: strings.Repeat("0", len(t.state.Head))}
		}
		lines = append(lines, e.Mode+" "+e.ID+"\t"+name)
	}
	_, err := t.git(ctx, index, joinRecords(lines), "update-index", "-z", "--index-info")
	return err
}

// draft copies the tree's index to the draft index, with some entries replaced.
func (t *Tree) draft(ctx context.Context, replaced map[string]entry) error {
	if err := copyIndex(t.file(diskIndex), t.file(draftIndex)); err != nil {
		return fileError("copy the index", err)
	}
	return t.setEntries(ctx, draftIndex, replaced)
}
