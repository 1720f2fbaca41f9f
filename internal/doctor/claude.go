package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/work"
)

const installClaude = "run `" + claude.Install + "`"

// claudeCode runs Claude Code where it will have to run: in the sandbox.
func (e *exam) claudeCode(ctx context.Context) Verdict {
	path, err := claude.Find(e.Config.Claude.Command)
	if err != nil {
		return failedWith(err, installClaude)
	}
	if e.spaces.Sandbox == nil {
		return warning(path+" was not run", "mend the sandbox first")
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	version, err := claude.Version(ctx, e.spaces.Sandbox, path)
	if err != nil {
		verdict := failed(path+" does not run in the sandbox", "add what it needs to sandbox.read_paths, or "+installClaude)
		verdict.Output = err.Error()
		return verdict
	}
	if err := claude.CheckVersion(version); err != nil {
		return failedWith(err, "")
	}
	if version.Before(claude.Tested) {
		return warning(fmt.Sprintf("version %s is older than %s, with which factory is tested", version, claude.Tested), installClaude)
	}
	return ok(fmt.Sprintf("version %s at %s", version, path))
}

// allowance says in words what the config lets factory take of a subscription.
func allowance(settings config.Claude) string {
	pause := fmt.Sprintf("starts pause at %.0f%% of the allowance", 100*settings.AllowancePause)
	if settings.AllowancePause >= 1 {
		pause = "all of the allowance may be used"
	}
	if settings.Overage {
		return pause + ", and runs may go on into paid extra usage"
	}
	return pause + ", and a run stops at paid extra usage"
}

func (e *exam) credential(ctx context.Context) Verdict {
	chosen, err := e.OpenProvider(ctx)
	if err != nil {
		return failedWith(err, "")
	}
	err = chosen.Check(ctx)
	switch _, unverified := errors.AsType[*provider.UnverifiedError](err); {
	case unverified:
		cause, remedy := work.CauseAndRemedy(err)
		return warning(chosen.Credential+" could not be verified: "+cause, remedy)
	case err != nil:
		return failedWith(err, "")
	case chosen.Subscription:
		return ok(chosen.Credential + " is set; only a run can tell whether it is accepted; " + allowance(e.Config.Claude))
	}
	return ok(chosen.Credential + " is accepted")
}
