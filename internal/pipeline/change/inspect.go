package change

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/inspect"
	"github.com/atelier-works/factory/internal/work"
)

const (
	maxBundleBytes = 32 << 20
	maxPatchBytes  = 48 << 20
	maxNamed       = 50 // findings; the rest are only counted
)

// inspect judges a commit, and packs it for the database unless it has a fault.
func (l *loop[R]) inspect(ctx context.Context, p progress[R]) (_ progress[R], faults []string, err error) {
	faults, asks, err := l.judge(ctx, p.SHA)
	if err == nil && len(faults) == 0 {
		p.Asks, p.AskPaths = describe(asks), pathsOf(asks)
		p.patch, err = db.PackPatch(func(add func(string)) error {
			return l.mirror().FullPatch(ctx, l.job.shownFrom(), p.SHA, maxPatchBytes, func(lines string) { add(l.Masker.Mask(lines)) })
		})
		if err == nil {
			p.bundle, err = l.mirror().Bundle(ctx, l.job.parent(), p.SHA, maxBundleBytes)
		}
	}
	if errors.Is(err, gitwt.ErrTooLarge) {
		faults, err = []string{fmt.Sprintf("The change is larger than %d MiB. Leave out build products and data files.", maxBundleBytes>>20)}, nil
	}
	if len(faults) > 0 {
		p.bundle, err = nil, errors.Join(err, l.mirror().Refuse(ctx, l.job.shownFrom(), p.SHA))
	}
	return p, faults, err
}

// weakened lists where a commit asks less of the code than its baseline does.
func (l *loop[R]) weakened(ctx context.Context, sha string) (work.Names, error) {
	if err := l.Spaces.Ensure(ctx, l.job.Item, sha); err != nil {
		return work.Names{}, err
	}
	files, err := l.mirror().Diff(ctx, l.job.baseline(), sha)
	if errors.Is(err, gitwt.ErrTooLarge) { // a pull request may be, where one commit of it is not
		files, err = l.mirror().Diff(ctx, l.job.shownFrom(), sha)
	}
	var places []string
	for _, finding := range inspect.Weakenings(files) {
		places = append(places, finding.String())
	}
	return work.NamesOf(places), err
}

// judge returns what the agent has to mend, and what a person has to approve.
func (l *loop[R]) judge(ctx context.Context, sha string) (faults []string, asks []inspect.Finding, err error) {
	source, limits := l.job.Source, l.r.Config.Implement
	if err := l.Spaces.Ensure(ctx, l.job.Item, source.DefaultSHA); err != nil {
		return nil, nil, err
	}
	report, err := inspect.Commit(ctx, l.mirror(), l.job.shownFrom(), sha, inspect.Policy{
		Protected: source.Settings.ProtectedPaths, MaxFiles: limits.MaxFiles, MaxLines: limits.MaxDiffLines,
		Known: l.Masker, Default: source.DefaultSHA,
	})
	if err != nil || len(report.Faults) > 0 {
		return describe(report.Faults), nil, err
	}
	if l.job.Merge != "" {
		return l.judgeMerge(ctx, sha, report.Asks)
	}
	if l.job.GuardTests {
		files, err := l.mirror().Diff(ctx, l.job.parent(), sha)
		if err != nil {
			return nil, nil, err
		}
		report.Asks = append(report.Asks, inspect.Weakenings(files)...)
	}
	return nil, report.Asks, nil
}

func (l *loop[R]) judgeMerge(ctx context.Context, sha string, found []inspect.Finding) (faults []string, asks []inspect.Finding, err error) {
	resolution, err := l.mirror().Resolution(ctx, l.job.parent(), l.job.Merge, sha)
	for _, path := range resolution.Stray {
		faults = append(faults, fmt.Sprintf("%q was not in conflict. Undo your edit of it.", path))
	}
	for _, path := range resolution.Marked {
		faults = append(faults, fmt.Sprintf("%q still holds conflict markers.", path))
	}
	// The rest of the branch has been pushed already, with whatever approval that took.
	found = slices.DeleteFunc(found, func(finding inspect.Finding) bool {
		return !finding.Always && !slices.Contains(resolution.Conflicts, finding.Path) && !slices.Contains(resolution.Edited, finding.Path)
	})
	return faults, found, err
}

func describe(findings []inspect.Finding) []string {
	var lines []string
	for _, finding := range findings[:min(len(findings), maxNamed)] {
		lines = append(lines, finding.String())
	}
	if len(findings) > maxNamed {
		lines = append(lines, fmt.Sprintf("and %d more", len(findings)-maxNamed))
	}
	return lines
}

// pathsOf returns the files of the findings that describe names.
func pathsOf(findings []inspect.Finding) (paths []string) {
	for _, finding := range findings[:min(len(findings), maxNamed)] {
		if finding.Path != "" {
			paths = append(paths, finding.Path)
		}
	}
	return slices.Compact(paths)
}
