package claude_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/harness/harnesstest"
	"github.com/atelier-works/factory/internal/provider/providertest"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/sim/model"
)

// ransack keeps the variables and arguments of every process, what the run can write, and any credential's file.
const ransack = `{ env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rh '' "$CLAUDE_CONFIG_DIR" ~ "$TMPDIR"; cat %s; } > found; true`

func TestARunThroughEachProvider(t *testing.T) {
	for kind := range providertest.Mocks {
		t.Run(kind, func(t *testing.T) {
			var files string
			r := newRig(t, func(model.Conversation) []model.Step {
				return []model.Step{model.Bash(strings.Replace(ransack, "%s", files, 1)), finish}
			})
			mock := providertest.StartMock(t, kind, r.Server.URL)
			r.Env, files = mock.Env, "/dev/null "+mock.Env["GOOGLE_APPLICATION_CREDENTIALS"]+" "+mock.Env["AWS_SHARED_CREDENTIALS_FILE"]
			result := r.Run(harness.Done)

			if result.Usage.Tokens != (gateway.Tokens{Input: 2000, Output: 400}) || result.Usage.GuessedUSD != 0 || len(result.RefusedHosts) > 0 {
				t.Errorf("usage %+v, refused hosts %v", result.Usage, result.RefusedHosts)
			}
			harnesstest.WantUSD(t, "the counted cost", result.Usage.EstimatedUSD, r.Server.USD())
			found, _ := os.ReadFile(r.Path("found"))
			leaked := slices.ContainsFunc(mock.Secrets(), func(secret string) bool { return bytes.Contains(found, []byte(secret)) })
			if leaked || !bytes.Contains(found, []byte("=factory-")) {
				t.Errorf("the shell must find the placeholder, and no credential; it found one: %t", leaked)
			}
		})
	}
}

func TestACloudsRefusalIsQuoted(t *testing.T) {
	r := newRig(t, model.Always(finish))
	mock := providertest.StartMock(t, "Bedrock by signature", r.Server.URL)
	r.Env = mock.Env
	mock.Revoked.Store(true)
	if message := r.Run(harness.CredentialRefused).Message; !strings.Contains(message, "on Bedrock. It said: This credential is not valid.") {
		t.Errorf("message %q", message)
	}
}

func TestTheGatewayEndsARunAtItsCap(t *testing.T) {
	t.Parallel()
	look := model.Read("missing").Using(gateway.Tokens{Output: 1000})
	r := newRig(t, model.Always(look, look, look, finish))
	r.Model, r.Prices = "in-house", gateway.Prices{"in-house": {Output: 3000}} // by Claude Code's guess, the run costs cents
	result := r.Run(harness.BudgetCap)
	harnesstest.WantUSD(t, "the counted cost", result.Usage.EstimatedUSD, 6)
	if requests := len(r.Server.Requests()); requests != 2 || !result.Usage.Repriced {
		t.Errorf("%d requests, usage %+v", requests, result.Usage)
	}
}

func TestTheProviderIsOutOfReach(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, `curl -s -o /dev/null --noproxy '' -x "$HTTP_PROXY" -d {} "$(cat provider)/v1/messages"
		curl -s -o /dev/null -d {} "$(cat provider)/v1/messages"; `+printResult)
	harnesstest.WriteFile(t, r.Path("provider"), r.Server.URL)
	if result := r.Run(harness.Done); len(r.Server.Requests()) > 0 || len(result.RefusedHosts) != 1 {
		t.Errorf("%d requests arrived; refused hosts: %v", len(r.Server.Requests()), result.RefusedHosts)
	}
}

func TestTheGatewayIsReachedInEveryModeBehindAProxy(t *testing.T) {
	t.Setenv("HTTP_PROXY", harnesstest.RefusingURL(t))
	t.Setenv("NO_PROXY", "intranet.test")
	for _, mode := range []string{sandbox.Landlock, sandbox.None} {
		r := newRig(t, model.Always(finish))
		r.Mode = mode
		harnesstest.WantUSD(t, "the cost under "+mode, r.Run(harness.Done).Usage.EstimatedUSD, 0.004)
	}
}
