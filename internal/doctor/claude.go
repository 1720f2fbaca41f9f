package doctor

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// testedClaude is the version in tools/package.json. Older ones may lack flags that factory passes.
const testedClaude = "2.1.358"

const installClaude = "run `npm install -g @anthropic-ai/claude-code@" + testedClaude + "`"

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
	var out strings.Builder
	result, err := e.spaces.Sandbox.Run(ctx, sandbox.Spec{
		Path: path, Args: []string{"--version"}, ReadPaths: []string{path}, Stdout: &out, Stderr: &out,
		Env: []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
	})
	version := versionNumber.FindString(out.String())
	switch {
	case err != nil || result.ExitCode != 0 || version == "":
		verdict := failed(path+" does not run in the sandbox", "add what it needs to sandbox.read_paths, or "+installClaude)
		if verdict.Output = work.Shorten(strings.TrimSpace(out.String()), 2000); err != nil {
			verdict.Output = err.Error()
		}
		return verdict
	case older(version, testedClaude):
		return warning("version "+version+" is older than "+testedClaude+", with which factory is tested", installClaude)
	}
	return ok("version " + version + " at " + path)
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
		return ok("CLAUDE_CODE_OAUTH_TOKEN is set; only a run can tell whether it is accepted")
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
