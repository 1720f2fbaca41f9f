package claude_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/sim/model"
)

func TestABlockedAccountIsQuoted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		step   model.Step
		kind   claude.CredentialKind
		quoted string
	}{
		{model.SpendLimit(), claude.APIKey, "regain access on 2099-01-01"},
		{model.Disabled(), claude.APIKey, "This organization has been disabled."},
		{model.Disabled(), claude.SubscriptionToken, "This organization has been disabled."},
	} {
		r := newRig(t, model.Always(c.step))
		r.Credential.Kind = c.kind
		if message := r.run(harness.AccountBlocked).Message; !strings.Contains(message, c.quoted) {
			t.Errorf("%q lacks %q", message, c.quoted)
		}
	}
}

func TestEffortReachesTheModel(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(finish))
	r.Effort = "low"
	r.run(harness.Done)
	if !strings.Contains(r.seen().Body, `"effort":"low"`) {
		t.Error("the request does not name the effort")
	}
}
