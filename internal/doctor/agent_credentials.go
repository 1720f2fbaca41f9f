package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/codex"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/work"
)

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

func (e *exam) codexCredential(ctx context.Context) Verdict {
	api, err := e.OpenCodex()
	if err == nil {
		err = codex.CheckPrice(e.Config.Codex.ChosenModel(), agent.Prices(e.Config))
	}
	if err != nil {
		return failedWith(err, "")
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	switch status, err := api.Probe(ctx, e.Gateway); {
	case err != nil:
		verdict := failedWith(err, "check the network, and OPENAI_BASE_URL if it is set")
		verdict.Detail = "reach Codex's API: " + e.Masker.Mask(verdict.Detail)
		return verdict
	case status == http.StatusUnauthorized:
		return failed("OPENAI_API_KEY is refused", "it is mistyped, revoked or disabled, so replace it")
	case status != http.StatusOK:
		return warning("OPENAI_API_KEY could not be verified: the API answered "+statusText(status),
			"check OPENAI_BASE_URL, which usually ends in /v1; a gateway or a restricted key may not list the models")
	}
	return ok("OPENAI_API_KEY is accepted, and " + e.Config.Codex.ChosenModel() + " has a price")
}
