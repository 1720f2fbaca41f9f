package doctor

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/config"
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
	credential, err := e.Credential()
	if err != nil {
		return failedWith(err, "")
	}
	value, subscription := credential.Value.Reveal(), credential.Kind == claude.SubscriptionToken
	switch {
	case subscription && strings.HasPrefix(value, "sk-ant-api"):
		return failed("CLAUDE_CODE_OAUTH_TOKEN holds an API key", "put it in ANTHROPIC_API_KEY")
	case subscription: // only Claude Code may present it, and that would be a paid run
		return ok("CLAUDE_CODE_OAUTH_TOKEN is set; only a run can tell whether it is accepted; " + allowance(e.Config.Claude))
	case strings.HasPrefix(value, "sk-ant-oat"):
		return failed("ANTHROPIC_API_KEY holds a subscription's token", "put it in CLAUDE_CODE_OAUTH_TOKEN")
	}
	// Listing the models is free.
	api := strings.TrimRight(cmp.Or(e.ModelURL, "https://api.anthropic.com"), "/")
	status, err := get(ctx, api+"/v1/models?limit=1", http.Header{"X-Api-Key": {value}, "Anthropic-Version": {"2023-06-01"}})
	switch {
	case err != nil:
		return failed("reach the model's API: "+err.Error(), "check the network, and ANTHROPIC_BASE_URL if it is set")
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return failed("ANTHROPIC_API_KEY is refused", "it is mistyped, revoked or disabled, so replace it")
	case status != http.StatusOK:
		return warning("ANTHROPIC_API_KEY could not be verified: the API answered "+statusText(status),
			"try again later; a gateway may not offer /v1/models")
	}
	return ok("ANTHROPIC_API_KEY is accepted")
}
