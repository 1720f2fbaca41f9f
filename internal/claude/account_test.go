package claude_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/sim/model"
)

func TestABlockedAccountIsQuoted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		step   model.Step
		paidBy string
		quoted string
	}{
		{model.SpendLimit(), "ANTHROPIC_API_KEY", "regain access on 2099-01-01"},
		{model.Disabled(), "ANTHROPIC_API_KEY", "This organization has been disabled."},
		{model.Disabled(), "CLAUDE_CODE_OAUTH_TOKEN", "This organization has been disabled."},
	} {
		r := newRig(t, model.Always(c.step))
		r.env[c.paidBy] = r.credential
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
