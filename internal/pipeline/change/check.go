package change

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/verify"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// check is the steps that give a commit its verdict, and store that with it.
func (l *loop[R]) check(round int, p progress[R]) (progress[R], error) {
	verified := func(ctx context.Context) (progress[R], error) { return l.verify(ctx, p) }
	checked, err := flow.StepAndSave(l.r, l.job.step("check-%d", round), verified, l.keep, flow.Unhurried)
	// Release 1 stored that step without a verdict.
	if err == nil && checked.Verdict == nil && !l.r.Done(l.job.step("verdict-%d", round)) {
		checked, err = flow.StepAndSave(l.r, l.job.step("recheck-%d", round), verified, l.keep, flow.Unhurried)
	}
	if err != nil {
		return checked, err
	}
	return flow.Commit(l.r, l.job.step("verdict-%d", round), func(ctx context.Context, tx *db.Tx) (progress[R], error) {
		concluded := checked.concluded()
		return concluded, l.saveVerdict(ctx, tx, concluded)
	})
}

// storeOldVerdict is the step that gives a verdict to a commit that release 1 has passed, so that its pull request is not called verified.
func (l *loop[R]) storeOldVerdict(p progress[R]) error {
	if p.Verdict != nil {
		return nil
	}
	p.Verdict = new(p.verdict())
	_, err := flow.Commit(l.r, l.job.Prefix+"old-verdict", func(ctx context.Context, tx *db.Tx) (bool, error) {
		return true, l.saveVerdict(ctx, tx, p)
	})
	return err
}

func (l *loop[R]) saveVerdict(ctx context.Context, tx *db.Tx, p progress[R]) error {
	encoded, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return tx.SaveVerdict(ctx, l.job.Item.ID, encoded, p.Verdict)
}

// verify runs the checks and the proof. The commit is replaced if a check rewrites its files.
func (l *loop[R]) verify(ctx context.Context, p progress[R]) (progress[R], error) {
	verdict, err := l.Verifier.Commit(ctx, verify.Request{
		Plan: l.job.Plan, SHA: p.SHA, Baseline: l.job.baseline(), WaitOut: l.waitOut,
		Amend: func(ctx context.Context, tree string) (string, []string, error) {
			amended, faults, err := l.recordTree(ctx, p, tree)
			if err == nil && amended.SHA == "" {
				faults = []string{"it undoes the whole change"}
			}
			if err != nil || len(faults) > 0 {
				return "", faults, err
			}
			p = amended
			return p.SHA, nil, nil
		},
	})
	if err != nil {
		return p, l.waitIfUnreachable(err)
	}
	if verdict.Result == work.CheckFailed || verdict.Result == work.CheckUnverified {
		if p.Ignored, err = l.ignored(ctx, verdict); err != nil {
			return p, err
		}
	}
	if verdict.Weakened, err = l.weakened(ctx, p.SHA); err != nil {
		return p, err
	}
	p.Verdict, verdict.Image = &verdict, l.job.Source.Image
	if verdict.Result == work.CheckFailed || len(p.newDoubts()) > 0 || l.job.Merge != "" {
		return p, nil
	}
	p.Verdict.Proof, err = l.Verifier.Prove(ctx, verify.Claim{
		Plan: l.job.Plan, Parent: l.job.parent(), Verdict: verdict, KeepsBehaviour: p.basics().KeepsBehaviour,
	})
	return p, err
}

// baseline is what the agent is told beforehand. An item's first one is usually known since its draft.
func (l *loop[R]) baseline(ctx context.Context) (work.Verdict, error) {
	stored, err := l.DB.GetBaseline(ctx, l.job.Item.ID)
	if err != nil && !db.Missing(err) {
		return work.Verdict{}, err
	}
	sameCommand := func(check work.CheckVerdict, command string) bool { return check.Command == command }
	if stored != nil && stored.SHA == l.job.baseline() && stored.Image == l.job.Source.Image && stored.Setup == nil &&
		slices.EqualFunc(stored.Checks, l.job.Source.Settings.Checks, sameCommand) {
		return *stored, nil
	}
	baseline, err := l.Verifier.Baseline(ctx, l.job.Plan, l.job.baseline())
	if err != nil {
		return baseline, err
	}
	return baseline, l.r.Tx(ctx, func(tx *db.Tx) error { return tx.SaveBaseline(ctx, l.job.Item.ID, &baseline) })
}

// waitIfUnreachable is waitOut for an error, which may be that of setup on the base.
func (l *loop[R]) waitIfUnreachable(err error) error {
	if failed, ok := errors.AsType[*workspace.SetupError](err); ok {
		return cmp.Or(l.waitOut(failed.Outcome), err)
	}
	return err
}

// waitOut gives a registry that is down some minutes, before a setup command counts as failed.
func (l *loop[R]) waitOut(failed workspace.Outcome) error {
	const tries = 8
	if len(failed.UnreachableHosts) > 0 && l.r.Waits() < tries {
		return &flow.Wait{Reason: failed.UnreachableHosts[0] + ", which setup needs", Fault: true}
	}
	return nil
}
