package change

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// A doubt is named by its check's command. doubtOfProof is the name for a proof that showed nothing.
const doubtOfProof = ""

// newDoubts lists the doubts that the agent has not been told of, about a commit that has not failed.
// Each goes back to the agent once, and then holds nothing up.
func (p progress[R]) newDoubts() (doubts []string) {
	if p.Verdict == nil || p.Verdict.Result == work.CheckFailed {
		return nil
	}
	for _, check := range p.Verdict.Checks {
		missesAFile := func(name string) bool { return mentions(check.Failure, name) }
		if check.Difference != "" || check.Result == work.CheckUnverified && slices.ContainsFunc(p.Ignored.First, missesAFile) {
			doubts = append(doubts, check.Command)
		}
	}
	if p.Verdict.Proof.Result == work.NotProven {
		doubts = append(doubts, doubtOfProof)
	}
	return slices.DeleteFunc(doubts, func(doubt string) bool { return slices.Contains(p.Told, doubt) })
}

// concluded decides whether a commit that has its verdict can be pushed.
func (p progress[R]) concluded() progress[R] {
	p.Doubts = p.newDoubts()
	p.Told, p.Passed = append(p.Told, p.Doubts...), p.Verdict.Result != work.CheckFailed && len(p.Doubts) == 0
	return p
}

// trouble says to a person what is wrong with a commit that has not passed.
func (p progress[R]) trouble() string {
	if p.Verdict == nil || p.Feedback != "" {
		return p.Feedback
	}
	return strings.Join(p.Verdict.Caveats(), " ")
}

// excess is the limit at which setup or a check was stopped, if that is the trouble.
func (p progress[R]) excess() *work.Excess {
	if p.Verdict == nil || p.Feedback != "" {
		return nil
	}
	if p.Verdict.Setup != nil {
		return p.Verdict.Setup.Exceeded
	}
	for _, check := range p.Verdict.Checks {
		if check.Failure != nil && check.Failure.Exceeded != nil {
			return check.Failure.Exceeded
		}
	}
	return nil
}

// ignored lists the agent's files that the checks never saw. Those that a failure mentions come first.
func (l *loop[R]) ignored(ctx context.Context, verdict work.Verdict) (work.Names, error) {
	space, err := l.Spaces.Enter(ctx, l.job.Plan)
	if err != nil {
		return work.Names{}, err
	}
	defer space.Leave()
	names, err := space.Ignored(ctx)
	var mentioned, others []string
	for _, name := range names {
		if slices.ContainsFunc(verdict.Checks, func(check work.CheckVerdict) bool { return mentions(check.Failure, name) }) {
			mentioned = append(mentioned, name)
		} else {
			others = append(others, name)
		}
	}
	slices.SortStableFunc(others, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return work.NamesOf(append(mentioned, others...)), err
}

// mentions looks for a file's name with that of its directory, since a path may be relative to anywhere.
func mentions(failure *work.Failure, name string) bool {
	return failure != nil && strings.Contains(failure.Output, path.Join(path.Base(path.Dir(name)), path.Base(name)))
}
