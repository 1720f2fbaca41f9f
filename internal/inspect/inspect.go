// Package inspect decides what may be committed: what goes back to the agent,
// and what needs a person. It also tells tests and manifests by their paths.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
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

// Report is the result of an inspection. For a change that is too large, it says only that.
type Report struct {
	Faults []Finding // go back to the agent; the commit must be neither stored nor pushed
	Asks   []Finding // need a person's approval
}

// Commit judges the change from base to sha by the objects alone, so nothing
// in a tree's directory can sway it.
func Commit(ctx context.Context, mirror *gitwt.Mirror, base, sha string, policy Policy) (Report, error) {
	policy.Default = cmp.Or(policy.Default, base)
	policy.Known = cmp.Or(policy.Known, &secret.Masker{})
	report, err := judge(ctx, mirror, base, sha, policy)
	if errors.Is(err, gitwt.ErrTooLarge) {
		detail := "the change is too large to inspect; leave out build output, dependencies and data"
		return Report{Faults: []Finding{{Detail: detail}}}, nil
	} else if err != nil {
		return Report{}, fmt.Errorf("inspect %s: %w", sha, err)
	}
	return report, nil
}

func judge(ctx context.Context, mirror *gitwt.Mirror, base, sha string, policy Policy) (Report, error) {
	scanner, err := newScanner(ctx, mirror, policy)
	if err != nil {
		return Report{}, err
	}
	protected, err := newProtections(scanner.rules, policy.Protected)
	if err != nil {
		return Report{}, err
	}
	written, err := mirror.ChangedBlobs(ctx, base, sha)
	if err != nil {
		return Report{}, err
	}
	if huge := hugeFiles(written); len(huge) > 0 {
		return Report{Faults: scanner.conceal(huge)}, nil
	}
	files, err := mirror.DiffTrusting(ctx, base, sha, policy.Default)
	if err != nil {
		return Report{}, err
	}
	symlinks, err := mirror.Symlinks(ctx, sha)
	if err != nil {
		return Report{}, err
	}
	escapes, err := escapingLinks(ctx, mirror, base, symlinks)
	if err != nil {
		return Report{}, err
	}
	unstored, err := contentForLFS(ctx, mirror, sha, written)
	if err != nil {
		return Report{}, err
	}
	secrets, err := scanner.scan(ctx, mirror, files)
	if err != nil {
		return Report{}, err
	}
	return Report{
		Faults: scanner.conceal(slices.Concat(escapes, nestedRepositories(files), unstored, secrets)),
		Asks:   scanner.conceal(slices.Concat(scanner.unapplied(), protectedPaths(files, protected.through(symlinks)), oversized(files, policy))),
	}, nil
}

func hugeFiles(written []gitwt.Blob) []Finding {
	var huge []Finding
	for _, blob := range written {
		if blob.Size > maxBlob {
			detail := fmt.Sprintf("a file of %d MiB, and the limit is %d MiB; leave it out", blob.Size>>20, maxBlob>>20)
			huge = append(huge, Finding{Path: blob.Path, Detail: detail})
		}
	}
	return huge
}

func nestedRepositories(files []gitwt.FileDiff) []Finding {
	var found []Finding
	for _, file := range files {
		if file.IsNestedRepository() {
			detail := "a git repository inside the repository; remove the directory, or only its .git to keep the files"
			found = append(found, Finding{Path: file.Path, Detail: detail})
		}
	}
	return found
}

func protectedPaths(files []gitwt.FileDiff, protected protections) []Finding {
	var found []Finding
	for _, file := range files {
		for _, name := range slices.Compact([]string{file.OldPath, file.Path}) {
			what := protected.covering(name)
			if file.IsSubmodule() {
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
func oversized(files []gitwt.FileDiff, policy Policy) []Finding {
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
