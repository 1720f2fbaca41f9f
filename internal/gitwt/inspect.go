package gitwt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// maxBlob is the size from which GitHub warns about a file.
const maxBlob = 50 << 20

// Policy is what a change is inspected against.
type Policy struct {
	// Protected adds globs to the built-in protected paths. As in .gitignore, one
	// without a slash matches at any depth and a directory covers its content.
	// Case is ignored.
	Protected []string
	// MaxFiles and MaxLines bound a change that needs no approval. Zero is no bound.
	MaxFiles, MaxLines int
	// Known holds values that must not be committed. It may be nil.
	Known *secret.Masker
	// Default is the default branch's commit, whose .gitleaks.toml, .gitleaksignore
	// and .gitattributes count. If empty, the base of the change stands in.
	Default string
}

// Finding is one thing wrong with a change. It never quotes a secret.
type Finding struct {
	Path   string // empty if it is about the whole change
	Line   int    // zero if it is about the whole file
	Detail string
}

// String is one line for the agent or a person.
func (f Finding) String() string {
	place := f.Path
	if quoted := strconv.Quote(place); quoted != `"`+place+`"` {
		place = quoted
	}
	switch {
	case place == "":
		return f.Detail
	case f.Line > 0:
		return fmt.Sprintf("%s:%d: %s", place, f.Line, f.Detail)
	}
	return place + ": " + f.Detail
}

// Report is the result of an inspection. For a change that is too large, it says only that.
type Report struct {
	Faults []Finding // go back to the agent; the commit must be neither stored nor pushed
	Asks   []Finding // need a person's approval
}

// Inspect judges the change from base to sha by the objects alone, so nothing
// in a tree's directory can sway it.
func (m *Mirror) Inspect(ctx context.Context, base, sha string, policy Policy) (Report, error) {
	policy.Default = cmp.Or(policy.Default, base)
	policy.Known = cmp.Or(policy.Known, &secret.Masker{})
	if err := checkSHAs(base, sha, policy.Default); err != nil {
		return Report{}, err
	}
	report, err := m.inspect(ctx, base, sha, policy)
	if errors.Is(err, ErrTooLarge) {
		detail := "the change is too large to inspect; leave out build output, dependencies and data"
		return Report{Faults: []Finding{{Detail: detail}}}, nil
	} else if err != nil {
		return Report{}, fmt.Errorf("inspect %s: %w", sha, err)
	}
	return report, nil
}

func (m *Mirror) inspect(ctx context.Context, base, sha string, policy Policy) (Report, error) {
	protected, err := newProtections(policy.Protected)
	if err != nil {
		return Report{}, err
	}
	scanner, err := m.newScanner(ctx, policy)
	if err != nil {
		return Report{}, err
	}
	if huge, err := m.hugeFiles(ctx, base, sha); err != nil || len(huge) > 0 {
		return Report{Faults: scanner.conceal(huge)}, err
	}
	files, err := m.diff(ctx, base, sha, policy.Default)
	if err != nil {
		return Report{}, err
	}
	symlinks, err := m.links(ctx, sha)
	if err != nil {
		return Report{}, err
	}
	escapes, err := m.escapes(ctx, base, symlinks)
	if err != nil {
		return Report{}, err
	}
	secrets, err := scanner.scan(ctx, m, files)
	if err != nil {
		return Report{}, err
	}
	return Report{
		Faults: scanner.conceal(slices.Concat(escapes, nestedRepositories(files), secrets)),
		Asks:   scanner.conceal(slices.Concat(protectedPaths(files, protected.through(symlinks)), oversized(files, policy))),
	}, nil
}

func (m *Mirror) hugeFiles(ctx context.Context, base, sha string) ([]Finding, error) {
	changes, err := m.changes(ctx, base, sha)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, c := range changes {
		if c.New.isBlob() {
			ids = append(ids, c.New.ID)
		}
	}
	sizes, err := m.blobSizes(ctx, ids)
	var huge []Finding
	for _, c := range changes {
		if size := sizes[c.New.ID]; size > maxBlob {
			detail := fmt.Sprintf("a file of %d MiB, and the limit is %d MiB; leave it out", size>>20, maxBlob>>20)
			huge = append(huge, Finding{Path: c.Path, Detail: detail})
		}
	}
	return huge, err
}

func (m *Mirror) escapes(ctx context.Context, base string, after links) ([]Finding, error) {
	if len(after) == 0 {
		return nil, nil
	}
	before, err := m.links(ctx, base)
	if err != nil {
		return nil, err
	}
	var found []Finding
	for _, name := range slices.Sorted(slices.Values(after.newEscapes(before))) {
		detail := "a symlink that leads out of the repository, into .git or in a circle; point it at a file inside, or remove it"
		found = append(found, Finding{Path: name, Detail: detail})
	}
	return found, nil
}

func nestedRepositories(files []FileDiff) []Finding {
	var found []Finding
	for _, file := range files {
		if file.after.isNested() {
			detail := "a git repository inside the repository; remove the directory, or only its .git to keep the files"
			found = append(found, Finding{Path: file.Path, Detail: detail})
		}
	}
	return found
}

func protectedPaths(files []FileDiff, protected protections) []Finding {
	var found []Finding
	for _, file := range files {
		for _, name := range slices.Compact([]string{file.OldPath, file.Path}) {
			what := protected.covering(name)
			if file.before.Mode == modeGitlink || file.after.Mode == modeGitlink && !file.after.isNested() {
				what = "a submodule"
			}
			if what != "" {
				found = append(found, Finding{Path: name, Detail: "a protected path (" + what + ")"})
			}
		}
	}
	return found
}

// oversized does not count lockfiles and generated files.
func oversized(files []FileDiff, policy Policy) []Finding {
	var count, lines int
	for _, file := range files {
		if !file.Lockfile && !file.Generated {
			count++
			lines += file.Added + file.Deleted
		}
	}
	var excess []string
	if policy.MaxFiles > 0 && count > policy.MaxFiles {
		excess = append(excess, fmt.Sprintf("%d files (the limit is %d)", count, policy.MaxFiles))
	}
	if policy.MaxLines > 0 && lines > policy.MaxLines {
		excess = append(excess, fmt.Sprintf("%d lines (the limit is %d)", lines, policy.MaxLines))
	}
	if excess == nil {
		return nil
	}
	return []Finding{{Detail: "the change touches " + strings.Join(excess, " and ")}}
}
