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
		r.Env[c.paidBy] = r.Credential
		if message := r.Run(harness.AccountBlocked).Message; !strings.Contains(message, c.quoted) {
			t.Errorf("%q lacks %q", message, c.quoted)
		}
	}
}
