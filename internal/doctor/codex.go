package doctor

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/codex"
	"github.com/atelier-works/factory/internal/harness"
)

const installCodex = "run `" + codex.Install + "`"

// codex runs Codex where it will have to run: in the sandbox.
func (e *exam) codex(ctx context.Context) Verdict {
	path, err := codex.Find(e.Config.Codex.Command)
	if err != nil {
		return failedWith(err, "")
	}
	if e.spaces.Sandbox == nil {
		return warning(path+" was not run", "mend the sandbox first")
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	version, err := harness.Version(ctx, e.spaces.Sandbox, path)
	if err != nil {
		verdict := failed(path+" does not run in the sandbox", "add what it needs to sandbox.read_paths, or "+installCodex)
		verdict.Output = err.Error()
		return verdict
	}
	if err := codex.CheckVersion(version); err != nil {
		return failedWith(err, "")
	}
	if version != codex.Tested {
		return warning(fmt.Sprintf("version %s is newer than %s, and may refuse factory's settings", version, codex.Tested), installCodex)
	}
	return ok(fmt.Sprintf("version %s at %s", version, path))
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
